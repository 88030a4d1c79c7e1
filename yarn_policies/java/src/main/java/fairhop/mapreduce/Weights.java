package fairhop.mapreduce;

import static fairhop.mapreduce.Late.median;

import fairhop.mapreduce.Stage.Finished;
import java.util.ArrayList;
import java.util.List;

/** Tells how many times as long as the median task one of a given size should take. */
final class Weights {
  private final double usual;
  private double largeSize = 1;
  private double largeWeight = 1;

  Weights(Stage stage) {
    List<Double> sizes = new ArrayList<>();
    stage.finished.forEach(each -> sizes.add(each.size));
    stage.running.forEach(each -> sizes.add(each.size));
    sizes.removeIf(size -> size <= 0);
    usual = sizes.isEmpty() ? 1 : median(sizes);
    learnFromLarge(stage.finished);
  }

  double of(double size) {
    double ratio = Math.max(size / usual, 1);
    if (ratio >= largeSize) {
      return largeWeight * ratio / largeSize;
    }
    return 1 + (ratio - 1) * (largeWeight - 1) / (largeSize - 1);
  }

  private void learnFromLarge(List<Finished> finished) {
    double least = finished.stream().mapToDouble(f -> f.size / usual / 2).reduce(2, Math::max);
    List<Double> largeRatios = new ArrayList<>();
    List<Double> largeSeconds = new ArrayList<>();
    List<Double> smallSeconds = new ArrayList<>();
    for (Finished each : finished) {
      double ratio = each.size / usual;
      if (ratio >= least) {
        largeRatios.add(ratio);
        largeSeconds.add(each.seconds);
      } else if (ratio <= 1) {
        smallSeconds.add(each.seconds);
      }
    }
    double base = median(smallSeconds);
    if (!largeRatios.isEmpty() && base > 0) {
      largeSize = median(largeRatios);
      largeWeight = Math.min(Math.max(median(largeSeconds) / base, 1), largeSize);
    }
  }
}
