package mrjoin;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * The one JVM beside the driver. It answers the driver's requests, which come on standard input,
 * and holds the running job. However it is ended, it stops that job and removes unfinished output.
 */
final class Bridge {
  // Ahead of the hooks that stop Spark and close the file systems.
  private static final int HOOK_PRIORITY = 100;

  private final Configuration settings;
  private final Engine cluster;
  private final FileBytes inputs;
  private final FileEnds ends;
  private final Deque<Output> outputs = new ArrayDeque<>(); // unpublished, and the latest first
  private Engine running;
  private FutureTask<Void> job;
  private boolean isEnding;

  Bridge(Configuration settings, Engine cluster) {
    this.settings = settings;
    this.cluster = cluster;
    inputs = new FileBytes(settings);
    ends = new FileEnds(settings);
  }

  /** Ends the JVM when the requests end. The pipe is in the folder of what the driver ships. */
  void serve(String answerPipe) {
    File shipment = new File(answerPipe).getParentFile();
    ShutdownHookManager.get().addShutdownHook(
        () -> end(shipment), HOOK_PRIORITY, 10, TimeUnit.MINUTES);
    DataInputStream requests = new DataInputStream(System.in);
    try (DataOutputStream answers = openPipe(answerPipe)) {
      for (Words request; (request = Words.read(requests)) != null;) {
        answerOrExplain(request).write(answers);
      }
    } catch (IOException driverIsGone) {
      driverIsGone.printStackTrace();
    }
    System.exit(0);
  }

  // Opening it for reading too keeps this from waiting for a driver that has died.
  @SuppressWarnings("try")
  private static DataOutputStream openPipe(String path) throws IOException {
    try (RandomAccessFile reader = new RandomAccessFile(path, "rw")) {
      return new DataOutputStream(new BufferedOutputStream(new FileOutputStream(path)));
    }
  }

  private Words answerOrExplain(Words request) {
    try {
      return answer(request);
    } catch (Exception | LinkageError error) {
      error.printStackTrace();
      return new Words().add("error").add(explain(error));
    }
  }

  private Words answer(Words request) throws Exception {
    switch (request.text()) {
      case "list":
        return Storage.list(new Path(request.text()), settings);
      case "gather":
        return Storage.gather(new Path(request.text()), settings);
      case "expect":
        ends.expect(request);
        return new Words().add("done");
      case "read":
        return read(request.text(), request.flag(), request.number(), (int) request.number());
      case "claim":
        return claim(new Path(request.text()), new Path(request.text()));
      case "create":
        return change(() -> Storage.create(new Path(request.text()), request.bytes(), settings));
      case "move":
        return change(
            () -> Storage.move(new Path(request.text()), new Path(request.text()), settings));
      case "submit":
        return submit(request.flag() ? new LocalEngine(settings) : cluster, new Plan(request));
      case "poll":
        return poll();
      case "publish":
        return change(this::publish);
      default:
        throw new IllegalArgumentException("an unknown request");
    }
  }

  private interface Change {
    void run() throws IOException;
  }

  // No output changes once its removal has begun.
  private synchronized Words change(Change change) throws IOException {
    requireNotEnding();
    change.run();
    return new Words().add("done");
  }

  private Words claim(Path folder, Path scratch) throws IOException {
    Output output = new Output(folder, scratch, settings);
    return change(() -> {
      outputs.addFirst(output);
      output.claim();
    });
  }

  private synchronized Words submit(Engine engine, Plan plan) throws IOException {
    requireNotEnding();
    Output.removeResults(plan.folder, settings); // a job may be run again, with whole files
    running = engine;
    job = new FutureTask<>(() -> {
      engine.run(plan);
      return null;
    });
    new Thread(job, "mrjoin job").start();
    return new Words().add("done");
  }

  private Words poll() throws InterruptedException {
    try {
      job.get(250, TimeUnit.MILLISECONDS);
      return new Words().add("succeeded");
    } catch (TimeoutException stillRunning) {
      return new Words().add("running").add(Math.round(1000 * running.progress()));
    } catch (ExecutionException failure) {
      failure.getCause().printStackTrace();
      return new Words().add("failed").add(explain(failure.getCause()));
    }
  }

  // The run's own output comes last. If any fails, all are discarded.
  private void publish() throws IOException {
    for (Output output : outputs) output.publish();
    outputs.clear();
  }

  private Words read(String file, boolean unpack, long offset, int size)
      throws IOException, InterruptedException {
    ByteBuffer bytes = unpack ? null : ends.read(file, offset, size);
    return new Words().add("done").add(
        bytes != null ? bytes : inputs.read(file, unpack, offset, size));
  }

  private void requireNotEnding() throws IOException {
    if (isEnding) throw new IOException("the JVM was told to end");
  }

  private synchronized void end(File shipment) {
    isEnding = true;
    try {
      if (job != null && !job.isDone()) {
        running.cancel();
        job.get(1, TimeUnit.MINUTES); // or its tasks would make their folders again
      }
    } catch (InterruptedException | ExecutionException | TimeoutException expected) {
      // It has failed, as it was told to, or will not stop. Either way its files go.
    }
    for (Output output : outputs) {
      try {
        output.discard();
      } catch (IOException error) {
        error.printStackTrace();
      }
    }
    cluster.close();
    FileUtil.fullyDelete(shipment); // the driver cannot, if it was killed
  }

  // The messages of an error and its causes, without the stack traces that engines put in them.
  private static String explain(Throwable error) {
    StringBuilder text = new StringBuilder();
    for (Throwable each = error; each != null; each = each.getCause()) {
      boolean isPlain = each.getClass() == IOException.class && each.getMessage() != null;
      String message = (isPlain ? each.getMessage() : each.toString()).split("\n\\s+at ")[0].trim();
      if (text.indexOf(message) < 0) text.append(text.length() > 0 ? ": " : "").append(message);
    }
    return text.toString();
  }
}
