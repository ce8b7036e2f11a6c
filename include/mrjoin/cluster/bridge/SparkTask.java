package mrjoin;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** The frames that the program makes of one partition's blocks. */
final class SparkTask implements Iterator<Tuple2<Integer, byte[]>> {
  private final NativeTask task;
  private Boolean hasFrame; // null until the next one has been asked for

  static JavaPairRDD<Integer, byte[]> over(
      JavaRDD<ByteBuffer> blocks, String phase, Configuration settings) {
    SerializableConfiguration sent = new SerializableConfiguration(settings);
    return blocks.mapPartitionsToPair(partition -> new SparkTask(partition, phase, sent.value()));
  }

  private SparkTask(Iterator<ByteBuffer> blocks, String phase, Configuration settings)
      throws IOException {
    TaskContext context = TaskContext.get();
    // Spark's own disks for what does not fit in memory.
    File[] disks = SparkEnv.get().blockManager().diskBlockManager().localDirs();
    NativeTask.Host host = new NativeTask.Host() {
      @Override
      public ByteBuffer nextBlock() {
        return blocks.hasNext() ? blocks.next() : null;
      }
    };
    task = new NativeTask(settings, host, new File(SparkFiles.getRootDirectory()),
        disks[context.partitionId() % disks.length].getPath(), phase, context.partitionId(),
        "attempt_" + context.stageId() + "_" + context.stageAttemptNumber() + "_"
            + context.partitionId() + "_" + context.attemptNumber());
    context.addTaskCompletionListener((TaskCompletionListener) done -> task.close());
    Thread guard = new Thread(() -> endWhenKilled(context), "mrjoin guard");
    guard.setDaemon(true);
    guard.start();
  }

  @Override
  public boolean hasNext() {
    try {
      if (hasFrame == null) hasFrame = task.next();
      return hasFrame;
    } catch (IOException error) {
      throw new UncheckedIOException(error.getMessage(), error);
    } catch (InterruptedException killed) {
      throw new IllegalStateException(killed);
    }
  }

  @Override
  public Tuple2<Integer, byte[]> next() {
    if (!hasNext()) throw new NoSuchElementException();
    hasFrame = null;
    return new Tuple2<>(task.kind, task.bytes);
  }

  // Spark kills a task by setting a flag, which a thread that waits for a pipe never sees.
  private void endWhenKilled(TaskContext context) {
    try {
      while (!context.isCompleted() && !context.isInterrupted()) Thread.sleep(100);
    } catch (InterruptedException ending) {
      // The executor is ending, so the program must end too.
    }
    task.kill();
  }
}
