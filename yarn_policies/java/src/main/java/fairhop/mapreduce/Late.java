package fairhop.mapreduce;

import fairhop.mapreduce.Stage.Finished;
import fairhop.mapreduce.Stage.Running;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Judges one stage, and knows nothing of Hadoop. This is yarn_policies.speed.LiveLate, which gives
 * the reasons. tests/late_vectors.json keeps the two identical.
 */
final class Late {
  private static final double SLOW = 1.5;
  private static final double TELLING_SCORE = 0.1;

  /** The tasks that deserve a backup, the most urgent first. */
  final List<Forecast> backups = new ArrayList<>();
  final Set<String> slowNodes = new HashSet<>();
  /** The seconds that a task of the usual size takes, or 0 if unknown. */
  final double usual;

  private final double patience;
  private final double interval;
  private final double laggingScore;
  private final Weights weights;
  private final List<Double> times = new ArrayList<>();
  private final Map<String, Integer> votes = new HashMap<>();

  static final class Forecast {
    Running of;
    double weight;
    double seconds; // From its start to its end, over its weight.
    double left;
    double estimate; // What it adds to the usual time, or 0 if it will take at least `seconds`.
  }

  Late(Stage stage, double patience, double interval) {
    this.patience = patience;
    this.interval = interval;
    laggingScore = laggingScore(stage);
    weights = new Weights(stage);
    List<Forecast> forecasts = new ArrayList<>();
    List<Double> known = new ArrayList<>();
    List<Double> atLeast = new ArrayList<>();
    stage.finished.forEach(each -> known.add(seconds(each)));
    for (Running each : stage.running) {
      Forecast forecast = forecast(each, stage.isReduce);
      forecasts.add(forecast);
      if (forecast.estimate > 0) {
        known.add(forecast.estimate);
      } else {
        atLeast.add(forecast.seconds);
      }
    }
    usual = median(known, atLeast);
    if (usual > 0) {
      delaySilent(stage, forecasts);
      judge(stage, forecasts);
    }
  }

  /** Returns the score at which the present phase ends. */
  static double phaseEnd(double score, boolean isReduce) {
    return isReduce ? Math.min(Math.floor(3 * score) + 1, 3) / 3 : 1;
  }

  private void judge(Stage stage, List<Forecast> forecasts) {
    stage.finished.forEach(each -> count(each.node, seconds(each)));
    for (Forecast each : forecasts) {
      if (each.estimate > 0 || each.seconds > usual) {
        count(each.of.node, each.seconds);
      }
    }
    times.sort(Comparator.reverseOrder());
    double limit = Math.max(times.get((times.size() - 1) / 4), SLOW * usual);
    for (Forecast each : forecasts) {
      boolean isEligible = each.of.seconds >= patience && !each.of.hasBackup;
      if (isEligible && each.seconds >= limit && each.left > usual * each.weight) {
        backups.add(each);
      }
    }
    backups.sort(Comparator.comparingDouble(each -> -each.left));
    votes.values().removeIf(balance -> balance <= 0);
    slowNodes.addAll(votes.keySet());
  }

  private void count(String node, double seconds) {
    times.add(seconds);
    votes.merge(node, seconds >= SLOW * usual ? 1 : -1, Integer::sum);
  }

  private Forecast forecast(Running running, boolean isReduce) {
    Forecast made = new Forecast();
    made.of = running;
    made.weight = weights.of(running.size);
    double score = running.score;
    double end = phaseEnd(score, isReduce);
    double left = 0;
    double unreported = Math.min(running.stalled, patience);
    boolean hasReported = running.first != null;
    if (hasReported && running.first.score < score && score < end) {
      double watched = running.seconds - unreported - running.first.seconds;
      if (watched > 0 && watched >= patience / 2) {
        left = Math.max(watched * (end - score) / (score - running.first.score) - unreported, 0);
        made.estimate = end == 1 ? (running.seconds + left) / made.weight : 0;
      }
    } else if (hasReported && !isReduce && 0 < score && score < 1) {
      double least = interval * (1 - score) / score;
      left = score < laggingScore ? Math.max(least - unreported, 0) : 0;
      double most = Math.max(running.first.seconds + 2 * least, running.seconds + left);
      made.estimate = most / made.weight;
    }
    made.seconds = (running.seconds + left) / made.weight;
    made.left = Math.max(left, running.stalled);
    return made;
  }

  private static double laggingScore(Stage stage) {
    List<Double> scores = new ArrayList<>();
    stage.firstReports.stream().filter(each -> each.score < 1).forEach(e -> scores.add(e.score));
    double score = median(scores);
    return score >= TELLING_SCORE ? score / 2 : 0;
  }

  private void delaySilent(Stage stage, List<Forecast> forecasts) {
    if (stage.firstReports.isEmpty()) {
      return;
    }
    List<Double> silent = new ArrayList<>();
    stage.running.stream().filter(each -> each.first == null).forEach(e -> silent.add(e.seconds));
    List<Double> startups = new ArrayList<>();
    stage.firstReports.forEach(each -> startups.add(each.seconds));
    double startup = median(startups, silent);
    for (Forecast each : forecasts) {
      if (each.of.first == null) {
        each.left = usual + Math.max(each.of.seconds - startup, 0);
        each.seconds = Math.max(each.seconds, each.left);
      }
    }
  }

  private double seconds(Finished finished) {
    return finished.seconds / weights.of(finished.size);
  }

  /** Returns 0 if none is known. */
  static double median(List<Double> known) {
    return median(known, Collections.emptyList());
  }

  private static double median(List<Double> known, List<Double> atLeast) {
    if (known.isEmpty()) {
      return 0;
    }
    List<Double> values = new ArrayList<>(known);
    double middle = medianLow(values);
    atLeast.stream().filter(each -> each > middle).forEach(values::add);
    return medianLow(values);
  }

  private static double medianLow(List<Double> values) {
    Collections.sort(values);
    return values.get((values.size() - 1) / 2);
  }
}
