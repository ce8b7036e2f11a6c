package mrjoin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;

/** A request or an answer: a count, and so many strings of bytes, each after its size. */
final class Words {
  private final Queue<byte[]> words = new ArrayDeque<>();

  /** Null at the end of the stream. */
  static Words read(DataInputStream in) throws IOException {
    Words read = new Words();
    try {
      for (int count = Integer.parseInt(new String(readSized(in), UTF_8)); count > 0; --count) {
        read.add(readSized(in));
      }
    } catch (EOFException end) {
      return null;
    }
    return read;
  }

  void write(DataOutputStream out) throws IOException {
    writeSized(out, Integer.toString(words.size()).getBytes(UTF_8));
    for (byte[] word : words) writeSized(out, word);
    out.flush();
  }

  static byte[] readSized(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  static void writeSized(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  Words add(byte[] bytes) {
    words.add(bytes);
    return this;
  }

  Words add(ByteBuffer block) {
    return add(Arrays.copyOfRange(block.array(), block.position(), block.limit()));
  }

  Words add(Object value) {
    return add(value.toString().getBytes(UTF_8));
  }

  // Each of the following takes what it returns off the front.

  byte[] bytes() {
    return words.remove();
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  long number() {
    return Long.parseLong(text());
  }

  boolean flag() {
    return number() != 0;
  }

  List<String> texts() {
    List<String> texts = new ArrayList<>();
    for (long count = number(); count > 0; --count) texts.add(text());
    return texts;
  }
}
