package mrjoin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitterFactory;
import org.apache.hadoop.mapreduce.security.TokenCache;

/**
 * Writes a task's part files and its notes, byte for byte, through the committer that the cluster
 * has for the folder's file system. A key is the kind of a frame.
 */
public final class PartOutput extends OutputFormat<Integer, byte[]> {
  /** The subfolder for notes. It is not hidden, since some committers drop what is. */
  static final String NOTES = "mrjoin-notes";

  private PathOutputCommitter committer;

  @Override
  public void checkOutputSpecs(JobContext job) throws IOException {
    Configuration settings = job.getConfiguration();
    Path[] folder = {Plan.path(settings, "folder")};
    TokenCache.obtainTokensForNamenodes(job.getCredentials(), folder, settings);
  }

  @Override
  public synchronized PathOutputCommitter getOutputCommitter(TaskAttemptContext task)
      throws IOException {
    if (committer == null) {
      Path folder = Plan.path(task.getConfiguration(), "folder");
      committer = PathOutputCommitterFactory.createCommitter(folder, task);
    }
    return committer;
  }

  @Override
  public Writer getRecordWriter(TaskAttemptContext task) throws IOException {
    String name = task.getTaskAttemptID().getTaskID().toString();
    return new Writer(getOutputCommitter(task).getWorkPath(), name, task.getConfiguration());
  }

  static final class Writer extends RecordWriter<Integer, byte[]> implements Closeable {
    private final Path folder;
    private final String task;
    private final Configuration settings;
    private OutputStream part;
    private DataOutputStream notes;

    Writer(Path folder, String task, Configuration settings) {
      this.folder = folder;
      this.task = task;
      this.settings = settings;
    }

    @Override
    public void write(Integer kind, byte[] bytes) throws IOException {
      if (kind == NativeTask.PART) {
        if (part != null) part.close();
        part = create(new String(bytes, UTF_8));
      } else if (kind == NativeTask.DATA) {
        part.write(bytes);
      } else {
        if (notes == null) notes = create(NOTES + "/" + task);
        Words.writeSized(notes, bytes);
      }
    }

    @Override
    public void close(TaskAttemptContext context) throws IOException {
      close();
    }

    @Override
    public void close() throws IOException {
      try {
        if (part != null) part.close();
        if (notes != null) notes.close();
      } finally {
        IOUtils.closeStream(notes);
      }
    }

    private DataOutputStream create(String name) throws IOException {
      return Storage.of(folder, settings).create(new Path(folder, name), false);
    }
  }
}
