package mrjoin;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** One job, as the driver has planned it. */
final class Plan {
  /** It goes before the user's options, so that those override it. */
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 ";

  private static final String PREFIX = "mrjoin.";

  final Path folder; // for its parts
  final Path messages; // for what its tasks write whether or not they are committed
  final int reducers;
  final long taskMegabytes; // that a task's native process may take
  final File shipment; // a local folder
  final String program; // these three are names in it, but for the driver's own program
  final String briefing;
  final List<File> shipped = new ArrayList<>();
  final List<String> inputs; // a file of each
  final List<Place> splits = new ArrayList<>();

  /** Where a split lies. Its file may be empty. */
  static final class Place {
    final String file;
    final long start;
    final long length;
    final boolean isUnpacked;

    Place(Words request) {
      file = request.text();
      start = request.number();
      length = request.number();
      isUnpacked = request.flag();
    }
  }

  Plan(Words request) {
    folder = new Path(request.text());
    messages = new Path(request.text());
    reducers = (int) request.number();
    taskMegabytes = request.number();
    shipment = new File(request.text());
    program = request.text();
    briefing = request.text();
    for (String name : request.texts()) shipped.add(new File(shipment, name));
    inputs = request.texts();
    for (long count = request.number(); splits.size() < count;) splits.add(new Place(request));
  }

  /** Puts what tasks need into a job's settings, and overrides those that could lose rows. */
  void configure(Configuration settings) throws IOException {
    PlannedInput.plan(this);
    settings.set(PREFIX + "program", program);
    settings.set(PREFIX + "briefing", briefing);
    setPath(settings, "folder", folder);
    setPath(settings, "messages", messages);
    // A task's part and its note are committed in one step, and the driver marks success.
    settings.setInt("mapreduce.fileoutputcommitter.algorithm.version", 1);
    settings.setBoolean("mapreduce.fileoutputcommitter.marksuccessfuljobs", false);
    // S3A's staging committers must leave the scratch folder, and the names of the parts.
    settings.set("fs.s3a.committer.staging.conflict-mode", "append");
    settings.setBoolean("fs.s3a.committer.staging.unique-filenames", false);
  }

  /**
   * Options for the JVM of a task. One that only copies bytes gains nothing from the optimising
   * compiler, which takes a third of its start. TLS and Java's codecs do need that compiler.
   */
  String taskJvmOptions(Configuration settings) throws IOException {
    boolean onlyCopies = Storage.isNear(folder, settings);
    for (String input : inputs) onlyCopies &= Storage.isNear(new Path(input), settings);
    for (Place split : splits) onlyCopies &= !split.isUnpacked;
    return onlyCopies ? QUICK_START : "";
  }

  static String name(Configuration settings, String key) {
    return settings.get(PREFIX + key);
  }

  static Path path(Configuration settings, String key) {
    return new Path(URI.create(name(settings, key)));
  }

  // Escaped, since settings travel as XML, which has no control bytes, and expand ${names}.
  private static void setPath(Configuration settings, String key, Path path) throws IOException {
    settings.set(PREFIX + key, Storage.qualified(path, settings).toUri().toASCIIString());
  }
}
