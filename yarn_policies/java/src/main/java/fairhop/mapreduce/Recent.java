package fairhop.mapreduce;

import fairhop.mapreduce.Stage.Finished;
import fairhop.mapreduce.Stage.Report;
import java.util.ArrayDeque;
import java.util.Deque;

/** The latest attempts of a stage. A scan then costs no more in a job of 100,000 tasks. */
final class Recent {
  static final int KEPT = 1000;

  private final Deque<Finished> finished = new ArrayDeque<>();
  private final Deque<Report> firstReports = new ArrayDeque<>();

  void addFinished(Finished attempt) {
    add(finished, attempt);
  }

  void addFirstReport(Report report) {
    add(firstReports, report);
  }

  /** Returns a stage that has no running attempts yet. */
  Stage stage(boolean isReduce) {
    Stage stage = new Stage();
    stage.isReduce = isReduce;
    stage.finished.addAll(finished);
    stage.firstReports.addAll(firstReports);
    return stage;
  }

  private static <T> void add(Deque<T> kept, T item) {
    if (kept.size() == KEPT) {
      kept.removeFirst();
    }
    kept.addLast(item);
  }
}
