package mrjoin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/**
 * The user's program, doing one task. It sends frames: a kind, and bytes after their size. It is
 * sent a block only when it asks for one, from a file or from the shuffle.
 */
final class NativeTask implements Closeable {
  // As in wire.hpp. A kind that is not negative is the number of a reducer.
  static final int MORE = -1;
  static final int ALIVE = -2;
  static final int PART = -3;
  static final int DATA = -4;
  static final int NOTE = -5;
  static final int FAILURE = -6;
  static final int COUNTER = -7;
  static final int READ = -8;
  static final int APPEND = -9;

  /** The engine's side of a task. */
  interface Host {
    /** From the shuffle. Null at the end. */
    default ByteBuffer nextBlock() throws IOException, InterruptedException {
      return null;
    }

    default void showProgress() {}

    /** How much of its input the program has worked through. */
    default void showWork(float shareDone) throws IOException, InterruptedException {}

    default void count(String name, long amount) {}
  }

  private final Configuration settings;
  private final Host host;
  private final FileBytes inputs;
  private final Map<String, OutputStream> outputs = new HashMap<>();
  private final Process process;
  private final DataInputStream frames;
  private final DataOutputStream blocks;
  private final Thread logger = new Thread(this::passOnLog, "mrjoin log");
  private volatile String endOfLog = "";

  // Of the frame that `next` has read.
  int kind;
  byte[] bytes;

  /** `folder` holds the shipped files, and `number` is that of a split or a reducer. */
  NativeTask(Configuration settings, Host host, File folder, String temp, String phase, int number,
      String attempt) throws IOException {
    this.settings = settings;
    this.host = host;
    inputs = new FileBytes(settings);
    String program =
        folder.getAbsoluteFile().toPath().resolve(Plan.name(settings, "program")).toString();
    ProcessBuilder builder = new ProcessBuilder(
        program, "--mrjoin-task", Plan.name(settings, "briefing"), phase, Integer.toString(number));
    builder.environment().put("TMPDIR", new File(temp).getAbsolutePath());
    builder.environment().put("mapreduce_task_attempt_id", attempt);
    process = builder.directory(folder).start();
    frames = new DataInputStream(process.getInputStream());
    blocks = new DataOutputStream(process.getOutputStream());
    logger.setDaemon(true);
    logger.start();
  }

  /**
   * Reads the next frame for a reducer or the output. Returns false when the task has succeeded.
   */
  boolean next() throws IOException, InterruptedException {
    while (readFrame()) {
      host.showProgress();
      if (kind == MORE) {
        send(host.nextBlock());
      } else if (kind == READ) {
        send(read(ByteBuffer.wrap(bytes)));
      } else if (kind == APPEND) {
        append(ByteBuffer.wrap(bytes));
      } else if (kind == COUNTER) {
        String name = new String(bytes, Long.BYTES, bytes.length - Long.BYTES, UTF_8);
        host.count(name, ByteBuffer.wrap(bytes).getLong());
      } else if (kind == FAILURE) {
        leaveForDriver();
      } else if (kind == ALIVE) {
        host.showWork(ByteBuffer.wrap(bytes).getFloat());
      } else {
        return true;
      }
    }
    int status = process.waitFor();
    logger.join(1000);
    if (status == 0) return false;
    throw new IOException(
        "a task ended with status " + status + (endOfLog.isEmpty() ? "" : ": " + endOfLog));
  }

  /** Any thread may call this, to make `next` throw. */
  void kill() {
    process.destroyForcibly();
  }

  @Override
  public void close() {
    kill();
    inputs.close();
    for (OutputStream output : outputs.values()) IOUtils.closeStream(output);
  }

  private ByteBuffer read(ByteBuffer request) throws IOException {
    long offset = request.getLong();
    int size = request.getInt();
    boolean unpack = request.get() != 0;
    return inputs.read(UTF_8.decode(request).toString(), unpack, offset, size);
  }

  private void append(ByteBuffer request) throws IOException {
    int start = Integer.BYTES + request.getInt();
    String name = new String(bytes, Integer.BYTES, start - Integer.BYTES, UTF_8);
    if (!outputs.containsKey(name)) outputs.put(name, createMessage(name));
    outputs.get(name).write(bytes, start, bytes.length - start);
    if (start == bytes.length) outputs.remove(name).close();
  }

  private OutputStream createMessage(String name) throws IOException {
    Path messages = Plan.path(settings, "messages");
    FileSystem system = Storage.of(messages, settings);
    if (!system.exists(messages.getParent())) throw new IOException("the run is over");
    return system.create(new Path(messages, name), false);
  }

  private boolean readFrame() throws IOException {
    try {
      kind = frames.readInt();
      bytes = Words.readSized(frames);
      return true;
    } catch (EOFException ended) {
      return false;
    }
  }

  private void send(ByteBuffer block) {
    try {
      blocks.writeInt(block == null ? -1 : block.remaining());
      if (block != null) blocks.write(block.array(), block.position(), block.remaining());
      blocks.flush();
    } catch (IOException hasDied) {
      kill(); // Its status says more.
    }
  }

  // An engine would keep only some of a failure's text, and none if it passes over failed tasks.
  private void leaveForDriver() throws IOException {
    try (OutputStream failure = createMessage("failures/" + UUID.randomUUID())) {
      failure.write(bytes);
    }
  }

  // To the task's log. Its end may be all that tells why a program could not start.
  private void passOnLog() {
    byte[] piece = new byte[4096];
    try (InputStream log = process.getErrorStream()) {
      for (int count; (count = log.read(piece)) >= 0;) {
        System.err.write(piece, 0, count);
        String text = endOfLog + new String(piece, 0, count, UTF_8);
        endOfLog = text.substring(Math.max(0, text.length() - piece.length));
      }
    } catch (IOException closed) {
      // The task has been ended.
    }
  }
}
