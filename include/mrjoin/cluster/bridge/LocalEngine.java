package mrjoin;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;

/**
 * Does the map tasks of a small input, or of a sample, on the driver's machine, one after another.
 * That takes less time than a job needs to start.
 */
final class LocalEngine implements Engine {
  private final Configuration settings;
  private volatile double progress;
  private NativeTask running;
  private boolean isCancelled;

  LocalEngine(Configuration settings) {
    this.settings = new Configuration(settings);
  }

  @Override
  public void run(Plan plan) throws IOException, InterruptedException {
    plan.configure(settings);
    // All notes go to one file, since HDFS can take half a second to close one.
    try (PartOutput.Writer out = new PartOutput.Writer(plan.folder, "tasks", settings)) {
      for (int split = 0; split < plan.splits.size(); ++split) {
        progress = (double) split / plan.splits.size();
        try (NativeTask task = start(plan, split)) {
          while (task.next()) out.write(task.kind, task.bytes);
        }
      }
    }
  }

  private synchronized NativeTask start(Plan plan, int split) throws IOException {
    if (isCancelled) throw new IOException("the job was cancelled");
    running = new NativeTask(settings, new NativeTask.Host() {}, plan.shipment,
        plan.shipment.getPath(), "map", split, "attempt_on_driver");
    return running;
  }

  @Override
  public double progress() {
    return progress;
  }

  @Override
  public synchronized void cancel() {
    isCancelled = true;
    if (running != null) running.kill();
  }
}
