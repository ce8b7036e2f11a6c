package mrjoin;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;

/**
 * Reads the ends of an input's next files ahead, while the driver reads one footer after another.
 * Each would otherwise cost it several round trips to the store.
 */
final class FileEnds {
  private static final int END = 128 << 10;
  private static final int AHEAD = 16;

  private final Configuration settings;
  private final ExecutorService readers = Executors.newFixedThreadPool(AHEAD);
  private final List<String> names = new ArrayList<>();
  private final List<Long> sizes = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();
  private final TreeMap<Integer, Future<byte[]>> ends = new TreeMap<>();
  private int latest;

  FileEnds(Configuration settings) {
    this.settings = settings;
  }

  /** Takes the count of an input's files, and then the name and the size of each. */
  void expect(Words files) {
    names.clear();
    sizes.clear();
    numbers.clear();
    ends.clear();
    latest = -1;
    for (long count = files.number(); names.size() < count;) {
      names.add(files.text());
      sizes.add(files.number());
      numbers.put(names.get(names.size() - 1), names.size() - 1);
    }
  }

  /** Null unless the bytes are in the end of an expected file, which is read in its turn. */
  ByteBuffer read(String file, long offset, int size) throws InterruptedException {
    Integer number = numbers.get(file);
    if (number == null || number < latest) return null;
    long left = sizes.get(number) - offset;
    if (left <= 0 || left > END) return null;
    latest = number;
    ends.headMap(number).clear();
    for (int next = number; next < Math.min(number + AHEAD, names.size()); ++next) {
      ends.computeIfAbsent(next, this::start);
    }
    try {
      byte[] end = ends.get(number).get();
      return ByteBuffer.wrap(end, end.length - (int) left, Math.min(size, (int) left));
    } catch (ExecutionException failed) {
      return null; // The plain read says why.
    }
  }

  private Future<byte[]> start(int number) {
    Path path = new Path(names.get(number));
    long size = sizes.get(number);
    return readers.submit(() -> readEnd(path, size));
  }

  private byte[] readEnd(Path file, long size) throws IOException {
    byte[] end = new byte[(int) Math.min(size, END)];
    try (FSDataInputStream in = Storage.of(file, settings).open(file)) {
      in.readFully(size - end.length, end);
    }
    return end;
  }
}
