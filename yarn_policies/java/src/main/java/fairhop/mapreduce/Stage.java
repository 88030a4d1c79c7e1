package fairhop.mapreduce;

import java.util.ArrayList;
import java.util.List;

/** A job's maps or reduces at one moment. The fields are those of yarn_policies.speed.Stage. */
final class Stage {
  boolean isReduce;
  List<Running> running = new ArrayList<>();
  List<Finished> finished = new ArrayList<>();
  List<Report> firstReports = new ArrayList<>();

  /** The oldest live attempt of a task. */
  static final class Running {
    Object task;
    String node;
    double seconds;
    double score;
    double size; // 0 if unknown.
    boolean hasBackup;
    Report first; // Null until it has reported.
    double stalled;
  }

  /** An attempt's score, so many seconds after its start. */
  static final class Report {
    final double seconds;
    final double score;

    Report(double seconds, double score) {
      this.seconds = seconds;
      this.score = score;
    }
  }

  /** A successful attempt. */
  static final class Finished {
    final String node;
    final double seconds;
    final double size;

    Finished(String node, double seconds, double size) {
      this.node = node;
      this.seconds = seconds;
      this.size = size;
    }
  }
}
