package mrjoin;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * An output folder of a run. The last job commits its parts straight into the first, and `_SUCCESS`
 * follows once the driver has checked them. Nothing is written outside these folders.
 */
final class Output {
  private final Path folder;
  private final Path scratch; // inside it
  private final Configuration settings;
  private final FileSystem system;
  private final boolean existed;
  private boolean isMarked;

  Output(Path folder, Path scratch, Configuration settings) throws IOException {
    this.folder = folder;
    this.scratch = scratch;
    this.settings = settings;
    system = Storage.of(folder, settings);
    existed = system.exists(folder);
  }

  void claim() throws IOException {
    if (!system.mkdirs(scratch)) throw new IOException("cannot create a folder in " + folder);
  }

  void publish() throws IOException {
    system.delete(scratch, true);
    system.delete(new Path(folder, PartOutput.NOTES), true);
    Storage.create(new Path(folder, "_SUCCESS"), new byte[0], settings);
    isMarked = true;
  }

  /** Leaves what others have put there since it was claimed. */
  void discard() throws IOException {
    if (isMarked) system.delete(new Path(folder, "_SUCCESS"), false);
    system.delete(scratch, true);
    removeResults(folder, settings);
    if (!existed && system.exists(folder) && system.listStatus(folder).length == 0) {
      system.delete(folder, false);
    }
  }

  /** Removes what a job has written to a folder. */
  static void removeResults(Path folder, Configuration settings) throws IOException {
    FileSystem system = Storage.of(folder, settings);
    if (!system.exists(folder)) return;
    for (FileStatus entry : system.listStatus(folder)) {
      Path path = entry.getPath();
      if (path.getName().matches("part-[mr]-[^=]*|_temporary|__magic.*|" + PartOutput.NOTES)) {
        system.delete(path, true);
      } else if (entry.isDirectory() && path.getName().contains("=")) {
        removeResults(path, settings);
        if (system.exists(path) && system.listStatus(path).length == 0) system.delete(path, false);
      }
    }
  }
}
