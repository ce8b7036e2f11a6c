package mrjoin;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.security.TokenCache;

/**
 * Has the engine start a map task for each split that the driver has planned, near its data. It has
 * no records, since the program asks for the bytes that it needs.
 */
public final class PlannedInput extends InputFormat<NullWritable, FloatWritable> {
  // Engines ask for the splits in the JVM that submits the job, so tasks need not be sent them all.
  private static volatile Plan planned;

  static void plan(Plan plan) {
    planned = plan;
  }

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    Configuration settings = job.getConfiguration();
    Map<Path, FileStatus> files = new HashMap<>();
    List<InputSplit> splits = new ArrayList<>();
    for (Plan.Place place : planned.splits) {
      splits.add(new Split(splits.size(), place.length, hostsOf(place, files, settings)));
    }
    List<Path> paths = new ArrayList<>(files.keySet());
    for (String input : planned.inputs) paths.add(new Path(input));
    TokenCache.obtainTokensForNamenodes(job.getCredentials(), paths.toArray(new Path[0]), settings);
    return splits;
  }

  // Those that store the middle of a split.
  private static String[] hostsOf(
      Plan.Place place, Map<Path, FileStatus> files, Configuration settings) throws IOException {
    if (place.file.isEmpty()) return new String[0];
    Path path = Storage.qualified(new Path(place.file), settings);
    FileSystem system = Storage.of(path, settings);
    if (!files.containsKey(path)) files.put(path, system.getFileStatus(path));
    FileStatus file = files.get(path);
    long middle = (place.start + Math.min(place.start + place.length, file.getLen())) / 2;
    BlockLocation[] blocks = system.getFileBlockLocations(file, middle, 1);
    return blocks.length > 0 ? blocks[0].getHosts() : new String[0];
  }

  @Override
  public Reader createRecordReader(InputSplit split, TaskAttemptContext task) {
    return new Reader();
  }

  /** A number in the driver's plan. */
  public static final class Split extends InputSplit implements Writable {
    private int number;
    private long length;
    private String[] hosts = {};

    public Split() {}

    Split(int number, long length, String[] hosts) {
      this.number = number;
      this.length = length;
      this.hosts = hosts;
    }

    int number() {
      return number;
    }

    @Override
    public long getLength() {
      return length;
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(number);
      out.writeLong(length);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readInt();
      length = in.readLong();
    }
  }

  /**
   * Hadoop asks a task's reader for its progress. This one gives its value, which the task sets.
   */
  static final class Reader extends RecordReader<NullWritable, FloatWritable> {
    private final FloatWritable progress = new FloatWritable();

    @Override
    public void initialize(InputSplit split, TaskAttemptContext task) {}

    @Override
    public boolean nextKeyValue() {
      return false;
    }

    @Override
    public NullWritable getCurrentKey() {
      return NullWritable.get();
    }

    @Override
    public FloatWritable getCurrentValue() {
      return progress;
    }

    @Override
    public float getProgress() {
      return progress.get();
    }

    @Override
    public void close() {}
  }
}
