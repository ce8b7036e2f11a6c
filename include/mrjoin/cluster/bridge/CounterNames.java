package mrjoin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Hadoop fails a job that has over 120 names of counters, its own among them. So the tasks of a job
 * share a few slots: files, each of which holds the name that first claimed it.
 */
final class CounterNames {
  private static final int SLOTS = 40;

  private CounterNames() {}

  /** Those of the names that have a slot, or now get one. */
  static List<String> admit(Collection<String> names, Configuration settings) {
    List<String> waiting = new ArrayList<>(names);
    List<String> admitted = new ArrayList<>();
    for (int slot = 0; slot < SLOTS && !waiting.isEmpty(); ++slot) {
      Path file = new Path(Plan.path(settings, "messages"), "counter-" + slot);
      try {
        if (!Storage.of(file, settings).exists(file)) {
          Storage.create(file, waiting.get(0).getBytes(UTF_8), settings);
        }
      } catch (IOException taken) {
        // Another task was quicker.
      }
      try (InputStream in = Storage.of(file, settings).open(file)) {
        String owner = new String(Storage.read(in, 4096), UTF_8);
        if (waiting.remove(owner)) admitted.add(owner);
      } catch (IOException unreadable) {
        // They are only for show: the driver has all counters from the notes.
      }
    }
    return admitted;
  }
}
