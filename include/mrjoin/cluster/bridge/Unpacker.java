package mrjoin;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.BlockDecompressorStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.Decompressor;

/**
 * Reads the framing of Hadoop's Snappy and LZ4, whose own stream takes a cut for the end. A group
 * is its unpacked size, and then chunks that add up to that, each after its stored size.
 */
final class Unpacker extends InputStream {
  private static final int LARGEST_CHUNK = 64 << 20;

  private final PushbackInputStream packed;
  private final DataInputStream in;
  private final Decompressor decompressor;
  private int leftInGroup;

  /** Unpacks a file with the engine's codec for its name. */
  static InputStream open(InputStream file, Path path, Configuration settings) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(settings).getCodec(path);
    InputStream own = codec.createInputStream(file);
    return own.getClass() == BlockDecompressorStream.class ? new Unpacker(
                                                                 file, codec.createDecompressor())
                                                           : own;
  }

  private Unpacker(InputStream file, Decompressor decompressor) {
    packed = new PushbackInputStream(file);
    in = new DataInputStream(packed);
    this.decompressor = decompressor;
  }

  @Override
  public int read(byte[] to, int at, int size) throws IOException {
    try {
      while (leftInGroup == 0) {
        int first = packed.read();
        if (first < 0) return -1;
        packed.unread(first);
        leftInGroup = in.readInt();
      }
      int count;
      while ((count = decompressor.decompress(to, at, size)) == 0) readChunk();
      if (count > leftInGroup) throw new IOException("it is damaged: a group exceeds its size");
      leftInGroup -= count;
      return count;
    } catch (EOFException cut) {
      throw new IOException("it is cut short");
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private void readChunk() throws IOException {
    if (!decompressor.needsInput()) return;
    int size = in.readInt();
    if (size < 0 || size > LARGEST_CHUNK) throw new IOException("it is damaged: a chunk is absurd");
    byte[] chunk = new byte[size];
    in.readFully(chunk);
    decompressor.setInput(chunk, 0, size);
  }
}
