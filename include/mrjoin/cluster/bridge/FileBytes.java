package mrjoin;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/** Reads at any offset of any file, for the program. It keeps the last file open. */
final class FileBytes implements Closeable {
  // An object store takes long to start a read. So its reads are large, and some are kept for a
  // format that reads at several places in turn.
  private static final int WINDOW = 1 << 20;
  private static final int MOST_WINDOWS = 48;

  private final Configuration settings;
  private final Deque<Window> windows = new ArrayDeque<>(); // the latest first
  private byte[] block = {};
  private String name = "";
  private boolean isUnpacked;
  private boolean keepsWindows;
  private InputStream in;
  private long position;

  FileBytes(Configuration settings) {
    this.settings = settings;
  }

  /** At most `size` bytes, and none only at the file's end. They are valid until the next call. */
  ByteBuffer read(String file, boolean unpack, long offset, int size) throws IOException {
    try {
      // What is unpacked can be read only from its start.
      if (!file.equals(name) || unpack != isUnpacked || (unpack && offset < position)) {
        open(file, unpack);
      }
      if (keepsWindows) return windowAt(offset).from(offset, size);
      if (block.length < size) block = new byte[size];
      return ByteBuffer.wrap(block, 0, fill(offset, block, size));
    } catch (IOException error) {
      throw new IOException("cannot read " + file + ": " + error, error);
    }
  }

  @Override
  public void close() {
    IOUtils.closeStream(in);
    windows.clear();
    name = "";
  }

  private void open(String file, boolean unpack) throws IOException {
    close();
    Path path = new Path(file);
    in = Storage.of(path, settings).open(path);
    if (unpack) in = Unpacker.open(in, path, settings);
    name = file;
    isUnpacked = unpack;
    keepsWindows = !unpack && !Storage.isNear(path, settings);
    position = 0;
  }

  private int fill(long offset, byte[] to, int size) throws IOException {
    if (offset != position && isUnpacked) IOUtils.skipFully(in, offset - position);
    if (offset != position && !isUnpacked) ((FSDataInputStream) in).seek(offset);
    int count = Storage.fill(in, to, size);
    position = offset + count;
    return count;
  }

  private Window windowAt(long offset) throws IOException {
    Window found = null;
    for (Window each : windows) {
      if (offset >= each.start && offset < each.start + each.size) found = each;
    }
    if (found != null) {
      windows.remove(found);
    } else {
      found = windows.size() < MOST_WINDOWS ? new Window() : windows.removeLast();
      found.start = offset;
      found.size = fill(offset, found.bytes, WINDOW);
    }
    windows.addFirst(found);
    return found;
  }

  private static final class Window {
    final byte[] bytes = new byte[WINDOW];
    long start;
    int size;

    ByteBuffer from(long offset, int most) {
      int at = (int) (offset - start);
      return ByteBuffer.wrap(bytes, at, Math.min(most, size - at));
    }
  }
}
