package mrjoin;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;

/**
 * Hadoop's mapper and reducer. The key of a page is its reducer's number, so the default
 * partitioner serves.
 */
final class HadoopTasks {
  private HadoopTasks() {}

  static final class Map extends Mapper<NullWritable, FloatWritable, Object, Object> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      new Host(context) {
        @Override
        public void showWork(float shareDone) throws IOException, InterruptedException {
          context.getCurrentValue().set(shareDone);
          context.nextKeyValue(); // which makes Hadoop ask the reader for its progress
        }
      }.run("map", ((PlannedInput.Split) context.getInputSplit()).number());
    }
  }

  static final class Reduce extends Reducer<IntWritable, BytesWritable, Object, Object> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      new Host(context) {
        private Iterator<BytesWritable> pages = Collections.emptyIterator();

        @Override
        public ByteBuffer nextBlock() throws IOException, InterruptedException {
          if (!pages.hasNext()) {
            if (!context.nextKey()) return null;
            pages = context.getValues().iterator();
          }
          BytesWritable page = pages.next();
          return ByteBuffer.wrap(page.getBytes(), 0, page.getLength());
        }

        @Override
        public void showWork(float shareDone) {
          ReduceProgress.report(shareDone);
        }
      }.run("reduce", context.getTaskAttemptID().getTaskID().getId());
    }
  }

  private abstract static class Host implements NativeTask.Host {
    private final TaskInputOutputContext<?, ?, Object, Object> context;
    private final LinkedHashMap<String, Long> counts = new LinkedHashMap<>();

    Host(TaskInputOutputContext<?, ?, Object, Object> context) {
      this.context = context;
    }

    void run(String phase, int number) throws IOException, InterruptedException {
      try (NativeTask task = new NativeTask(context.getConfiguration(), this, new File("."),
               System.getProperty("java.io.tmpdir"), phase, number,
               context.getTaskAttemptID().toString())) {
        while (task.next()) {
          if (task.kind < 0) {
            context.write(task.kind, task.bytes);
          } else {
            context.write(new IntWritable(task.kind), new BytesWritable(task.bytes));
          }
        }
      }
      for (String name : CounterNames.admit(counts.keySet(), context.getConfiguration())) {
        context.getCounter("mrjoin", name).increment(counts.get(name));
      }
    }

    @Override
    public void showProgress() {
      context.progress();
    }

    @Override
    public void count(String name, long amount) {
      counts.merge(name, amount, Long::sum);
    }
  }
}
