package fairhop.yarn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.BasicFileAttributes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the containment file, and keeps its last good rules. */
final class RulesFile {
  private static final int MAX_MIB = 4;
  private static final Logger LOG = LoggerFactory.getLogger(ContainmentProcessor.class);

  final String path;
  private Saved saved = Saved.NONE;
  private volatile String problem = "";

  /** Rules, and the SHA-256 of the file that they came from. */
  static final class Saved {
    static final Saved NONE = new Saved(Policy.NONE, "");

    final Policy policy;
    final String digest;

    Saved(Policy policy, String digest) {
      this.policy = policy;
      this.digest = digest;
    }
  }

  RulesFile(String path) {
    this.path = path;
  }

  String problem() {
    return problem;
  }

  /** Returns the last good rules, as the same object for as long as they are unchanged. */
  synchronized Saved reread() {
    try {
      load();
      problem = "";
    } catch (BadFileException error) {
      reportProblem(error.getMessage());
    } catch (IOException | InvalidPathException error) {
      reportProblem("it cannot be read: " + error);
    }
    return saved;
  }

  /** Loads the file if its content has changed. Two writes can leave the same size and time. */
  private void load() throws IOException, BadFileException {
    byte[] raw;
    try {
      raw = bytes();
    } catch (NoSuchFileException missing) {
      if (saved != Saved.NONE) {
        LOG.info("fairhop: {} is gone, so there are no rules", path);
      }
      saved = Saved.NONE;
      return;
    }
    String digest = Sha256.hex(raw);
    if (!digest.equals(saved.digest)) {
      saved = new Saved(PolicyReader.read(raw), digest);
      LOG.info("fairhop: read {}: {} rules, {} of them enforced, SHA-256 {}",
          path, saved.policy.rules.size(), saved.policy.enforced().rules.size(), digest);
    }
  }

  private byte[] bytes() throws IOException, BadFileException {
    Path file = Paths.get(path);
    if (!file.isAbsolute()) {
      throw new BadFileException(SettingNames.FILE + " in yarn-site.xml must be an absolute path");
    }
    BasicFileAttributes about = Files.readAttributes(file, BasicFileAttributes.class);
    if (!about.isRegularFile()) { // Reading a pipe might never end.
      throw new BadFileException("it is not a regular file");
    }
    if (about.size() > MAX_MIB << 20) {
      throw new BadFileException("it is larger than the limit of " + MAX_MIB + " MiB");
    }
    return Files.readAllBytes(file);
  }

  private void reportProblem(String reason) {
    if (!reason.equals(problem)) {
      LOG.error("fairhop: cannot use the containment file '{}': {}. {}", path, reason,
          saved == Saved.NONE ? "Nobody is contained." : "The last good rules stay in force.");
    }
    problem = reason;
  }
}
