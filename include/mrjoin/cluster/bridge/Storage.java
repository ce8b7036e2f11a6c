package mrjoin;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Files, on any of Hadoop's file systems. Spark uses those too. */
final class Storage {
  private Storage() {}

  /** Local files get no hidden files of checksums beside them, as in a local run. */
  static FileSystem of(Path path, Configuration settings) throws IOException {
    FileSystem system = path.getFileSystem(settings);
    return system instanceof LocalFileSystem ? ((LocalFileSystem) system).getRaw() : system;
  }

  static Path qualified(Path path, Configuration settings) throws IOException {
    return of(path, settings).makeQualified(path);
  }

  /** The name, size and kind of what is at the path, and then of each entry if that is a folder. */
  static Words list(Path path, Configuration settings) throws IOException {
    FileSystem system = of(path, settings);
    Words listing = new Words().add("done");
    List<FileStatus> entries = new ArrayList<>();
    try {
      entries.add(system.getFileStatus(path));
    } catch (FileNotFoundException missing) {
      return listing;
    }
    if (entries.get(0).isDirectory()) entries.addAll(Arrays.asList(system.listStatus(path)));
    CompressionCodecFactory codecs = new CompressionCodecFactory(settings);
    for (FileStatus entry : entries) {
      Path found = entry.getPath();
      listing.add(path.toUri().getScheme() == null ? found.toUri().getPath() : found);
      listing.add(entry.getLen());
      listing.add(entry.isDirectory()          ? "directory"
              : codecs.getCodec(found) != null ? "packed"
                                               : "file");
    }
    return listing;
  }

  /** The content of each file in a folder, which may be missing. They are small, and many. */
  static Words gather(Path folder, Configuration settings) throws IOException {
    FileSystem system = of(folder, settings);
    Words contents = new Words().add("done");
    if (!system.exists(folder)) return contents;
    for (FileStatus file : system.listStatus(folder)) {
      try (InputStream in = system.open(file.getPath())) {
        contents.add(read(in, (int) file.getLen()));
      }
    }
    return contents;
  }

  /** Whether a read starts at once and only copies bytes, unlike one from an object store. */
  static boolean isNear(Path path, Configuration settings) throws IOException {
    return qualified(path, settings).toUri().getScheme().matches("file|hdfs|viewfs");
  }

  static void move(Path from, Path to, Configuration settings) throws IOException {
    FileSystem source = of(from, settings);
    FileSystem target = of(to, settings);
    if (source.getUri().equals(target.getUri()) && target.mkdirs(to.getParent())) {
      try {
        if (source.rename(from, to)) return;
      } catch (IOException notWithinOneZone) {
        // No rename leaves a mount or an encryption zone, but a copy does.
      }
    }
    if (!FileUtil.copy(source, from, target, to, true, false, settings)) {
      throw new IOException("cannot move " + from + " to " + to);
    }
  }

  /** Fewer bytes only at the end of the stream. */
  static byte[] read(InputStream in, int size) throws IOException {
    byte[] bytes = new byte[size];
    return Arrays.copyOf(bytes, fill(in, bytes, size));
  }

  static int fill(InputStream in, byte[] bytes, int size) throws IOException {
    int filled = 0;
    for (int count; filled < size && (count = in.read(bytes, filled, size - filled)) >= 0;) {
      filled += count;
    }
    return filled;
  }

  /** Fails if the file exists. */
  static void create(Path file, byte[] bytes, Configuration settings) throws IOException {
    try (OutputStream out = of(file, settings).create(file, false)) {
      out.write(bytes);
    }
  }
}
