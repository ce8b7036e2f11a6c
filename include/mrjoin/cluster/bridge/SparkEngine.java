package mrjoin;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import scala.Tuple2;

/** Runs the jobs of a run in one Spark application, which starts with the first. */
public final class SparkEngine implements Engine {
  // Megabytes.
  private static final long LEAST_HEAP = 1024;
  private static final long LEAST_OVERHEAD = 384;

  private final SparkConf options;
  private final Configuration storage;
  private final Set<File> shipped = new HashSet<>();
  private final AtomicInteger busyTasks = new AtomicInteger();
  private final AtomicInteger doneTasks = new AtomicInteger();
  private volatile int allTasks = 1;
  private volatile JavaSparkContext spark;
  private volatile boolean isCancelled;
  private volatile Thread starter; // while it waits for the application, maybe in a queue

  private SparkEngine(SparkConf options, Configuration storage) {
    this.options = options;
    this.storage = storage;
  }

  /** The argument is the pipe for answers. */
  public static void main(String[] args) {
    SparkConf options = new SparkConf();
    Configuration settings = new Configuration();
    for (Tuple2<String, String> each : options.getAllWithPrefix("spark.hadoop.")) {
      settings.set(each._1(), each._2());
    }
    new Bridge(settings, new SparkEngine(options, settings)).serve(args[0]);
  }

  @Override
  public void run(Plan plan) throws IOException, InterruptedException {
    doneTasks.set(0);
    allTasks = plan.splits.size() + plan.reducers;
    if (spark == null) start(plan);
    if (isCancelled) throw new IOException("the job was cancelled");
    for (File file : plan.shipped) {
      if (shipped.add(file)) spark.addFile(file.toURI().toString());
    }
    Job job = Job.getInstance(spark.hadoopConfiguration());
    job.setOutputFormatClass(PartOutput.class);
    Configuration settings = job.getConfiguration();
    plan.configure(settings);
    JavaRDD<ByteBuffer> blocks =
        spark.newAPIHadoopRDD(settings, PlannedInput.class, NullWritable.class, FloatWritable.class)
            .map(none -> null);
    JavaPairRDD<Integer, byte[]> frames = SparkTask.over(blocks, "map", settings);
    if (plan.reducers > 0) {
      JavaRDD<byte[]> pages = frames.partitionBy(new HashPartitioner(plan.reducers)).values();
      frames = SparkTask.over(pages.map(ByteBuffer::wrap), "reduce", settings);
    }
    try {
      frames.saveAsNewAPIHadoopDataset(settings);
    } finally {
      // A job fails before its other tasks have ended, and they still write to its folder.
      for (int waits = 0; busyTasks.get() > 0 && waits < 1000; ++waits) Thread.sleep(10);
    }
  }

  @Override
  public double progress() {
    return Math.min(1, (double) doneTasks.get() / allTasks);
  }

  @Override
  public void cancel() {
    isCancelled = true;
    if (spark != null) spark.cancelAllJobs();
    Thread waiting = starter;
    if (waiting != null) waiting.interrupt();
  }

  @Override
  public void close() {
    if (spark != null) spark.stop();
  }

  private void start(Plan plan) throws IOException {
    // Pages are few and large: compressing them costs more than it saves on a fast network, and
    // Java's serialiser would hold on to a hundred for each reducer.
    options.setIfMissing("spark.shuffle.compress", "false");
    options.setIfMissing("spark.serializer.objectStreamReset", "1");
    options.setIfMissing("spark.log.level", "WARN");
    // In the POSIX locale, a JVM cannot open a local file whose name is not ASCII.
    options.setExecutorEnv("LC_ALL", "C.UTF-8");
    int tasks = options.getInt("spark.executor.cores", 1) / options.getInt("spark.task.cpus", 1);
    makeRoom(tasks * plan.taskMegabytes);
    String jvm = "spark.executor.extraJavaOptions";
    options.set(jvm, plan.taskJvmOptions(storage) + options.get(jvm, ""));
    starter = Thread.currentThread();
    JavaSparkContext started = new JavaSparkContext(options);
    starter = null;
    started.sc().addSparkListener(new Watcher());
    spark = started;
  }

  // The programs' memory comes out of a large heap. Beside a small one, the executor grows.
  private void makeRoom(long megabytes) {
    long heap = megabytes("spark.executor.memory", LEAST_HEAP);
    double factor = options.getDouble("spark.executor.memoryOverheadFactor", 0.1);
    long overhead = megabytes(
        "spark.executor.memoryOverhead", Math.max(LEAST_OVERHEAD, (long) (factor * heap)));
    if (heap > LEAST_HEAP) {
      options.set("spark.executor.memory", Math.max(LEAST_HEAP, heap - megabytes) + "m");
    }
    options.set("spark.executor.memoryOverhead", overhead + megabytes + "m");
  }

  private long megabytes(String option, long usual) {
    String size = options.get(option, Long.toString(usual));
    return size.matches("\\d+") ? Long.parseLong(size) : options.getSizeAsMb(option);
  }

  private final class Watcher extends SparkListener {
    @Override
    public void onTaskStart(SparkListenerTaskStart event) {
      busyTasks.incrementAndGet();
      if (isCancelled) spark.cancelAllJobs(); // one that was submitted just too late
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd event) {
      busyTasks.decrementAndGet();
      if (event.taskInfo().successful()) doneTasks.incrementAndGet();
    }
  }
}
