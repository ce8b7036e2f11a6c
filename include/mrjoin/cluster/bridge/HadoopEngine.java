package mrjoin;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.GenericOptionsParser;

/** Submits jobs to Hadoop, and watches them. */
public final class HadoopEngine implements Engine {
  // Megabytes.
  private static final int LEAST_HEAP = 512;
  private static final int JVM_BESIDE_HEAP = 128;
  private static final int LARGEST_SORT_BUFFER = 2047;

  private final Configuration settings;
  private final CountDownLatch cancelled = new CountDownLatch(1);
  private volatile double progress;
  private String lastFailure; // of an attempt

  private HadoopEngine(Configuration settings) {
    this.settings = settings;
  }

  /** The arguments are the pipe for answers, and then the user's generic options. */
  public static void main(String[] args) throws IOException {
    Configuration settings = new JobConf();
    String[] options = Arrays.copyOfRange(args, 1, args.length);
    GenericOptionsParser parser = new GenericOptionsParser(settings, options);
    if (!parser.isParseSuccessful() || parser.getRemainingArgs().length > 0) {
      System.err.println(
          "Not all of these are Hadoop's generic options: " + Arrays.asList(options));
      System.exit(2);
    }
    new Bridge(settings, new HadoopEngine(settings)).serve(args[0]);
  }

  @Override
  public void run(Plan plan) throws Exception {
    progress = 0;
    lastFailure = "";
    try (Job job = describe(plan)) {
      job.submit();
      boolean hasEnded = false;
      try {
        JobStatus status = watch(job, plan);
        hasEnded = true;
        if (status.getState() != JobStatus.State.SUCCEEDED) {
          throw new IOException(job.getJobID() + " is " + status.getState() + ": "
              + (lastFailure.isEmpty() ? status.getFailureInfo() : lastFailure));
        }
      } finally {
        if (!hasEnded) job.killJob();
      }
    }
  }

  @Override
  public double progress() {
    return progress;
  }

  @Override
  public void cancel() {
    cancelled.countDown();
  }

  private Job describe(Plan plan) throws IOException {
    JobConf own = new JobConf(settings);
    plan.configure(own);
    List<String> files = new ArrayList<>(own.getStringCollection("tmpfiles"));
    for (File file : plan.shipped) files.add(file.toURI().toASCIIString().replace(",", "%2C"));
    own.set("tmpfiles", String.join(",", files));
    own.setIfUnset("mapreduce.job.name", "mrjoin");
    long mapHeap = sizeJvm(own, TaskType.MAP, "mapreduce.map", plan);
    sizeJvm(own, TaskType.REDUCE, "mapreduce.reduce", plan);
    String master = "yarn.app.mapreduce.am.command-opts";
    own.set(master, Plan.QUICK_START + own.get(master, ""));
    spillLess(own, plan, mapHeap);
    ReduceProgress.install(own);
    // In the POSIX locale, a JVM cannot open a local file whose name is not ASCII.
    for (String process :
        new String[] {"mapreduce.map", "mapreduce.reduce", "yarn.app.mapreduce.am"}) {
      own.set(process + ".env.LC_ALL", "C.UTF-8");
    }
    Job job = Job.getInstance(own);
    job.setJarByClass(HadoopEngine.class);
    job.setInputFormatClass(PlannedInput.class);
    job.setMapperClass(HadoopTasks.Map.class);
    job.setMapOutputKeyClass(IntWritable.class);
    job.setMapOutputValueClass(BytesWritable.class);
    job.setReducerClass(HadoopTasks.Reduce.class);
    job.setNumReduceTasks(plan.reducers);
    job.setOutputFormatClass(PartOutput.class);
    return job;
  }

  // The program's memory comes out of a heap that nobody has set. Otherwise the container grows.
  // Returns the heap's size.
  private static long sizeJvm(JobConf own, TaskType type, String prefix, Plan plan)
      throws IOException {
    long container = own.getMemoryRequired(type);
    String options = own.get(prefix + ".java.opts", own.get("mapred.child.java.opts", ""));
    long heap = JobConf.parseMaximumHeapSizeMB(options);
    if (heap < 0) {
      heap = Math.max(LEAST_HEAP, container * 4 / 5 - plan.taskMegabytes);
      options += " -Xmx" + heap + "m";
    }
    own.set(prefix + ".java.opts", plan.taskJvmOptions(own) + options);
    own.setLong(
        prefix + ".memory.mb", Math.max(container, heap + JVM_BESIDE_HEAP + plan.taskMegabytes));
    return heap;
  }

  // The heap holds nothing but pages. So a mapper can keep a whole split's, and write them once,
  // and a reducer need not write those that it has fetched before it hands them over.
  private static void spillLess(JobConf own, Plan plan, long mapHeap) {
    long split = 0;
    for (Plan.Place each : plan.splits) split = Math.max(split, each.length >> 20);
    long buffer = Math.min(Math.min(split * 3 / 2, mapHeap * 2 / 5), LARGEST_SORT_BUFFER);
    String option = "mapreduce.task.io.sort.mb";
    if (buffer > own.getLong(option, 0)) replaceDefault(own, option, Long.toString(buffer));
    replaceDefault(own, "mapreduce.map.sort.spill.percent", "0.95");
    replaceDefault(own, "mapreduce.reduce.input.buffer.percent", "0.6");
  }

  private static void replaceDefault(JobConf own, String option, String value) {
    String[] sources = own.getPropertySources(option);
    if (sources == null || sources[0].equals("mapred-default.xml")) own.set(option, value);
  }

  private JobStatus watch(Job job, Plan plan) throws IOException, InterruptedException {
    System.err.println("Submitted " + job.getJobID() + ", " + job.getTrackingURL());
    for (int events = 0; !cancelled.await(250, TimeUnit.MILLISECONDS);) {
      JobStatus status = job.getStatus();
      float reduced = plan.reducers > 0 ? status.getReduceProgress() : status.getMapProgress();
      progress = (status.getMapProgress() + reduced) / 2;
      for (TaskCompletionEvent event : job.getTaskCompletionEvents(events, 1000)) {
        ++events;
        log(job, event);
      }
      if (status.isJobComplete()) {
        System.err.println(job.getCounters());
        return status;
      }
    }
    throw new IOException("the job was cancelled");
  }

  private void log(Job job, TaskCompletionEvent event) throws IOException, InterruptedException {
    System.err.println(event);
    if (event.getStatus() == TaskCompletionEvent.Status.SUCCEEDED) return;
    String said = String.join("\n", job.getTaskDiagnostics(event.getTaskAttemptId()));
    System.err.println(said);
    if (event.getStatus() != TaskCompletionEvent.Status.KILLED) lastFailure = said;
  }
}
