package fairhop.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.Test;

/** Java's side of the vectors that tests/late_vectors.py makes. */
public class VectorsTest {
  private static final class Case {
    double patience;
    double interval;
    boolean reduce;
    List<JsonArray> running;
    List<JsonArray> finished;
    List<JsonArray> firstReports;
    List<List<Double>> backups;
    Set<String> slow;
  }

  @Test
  public void everyStageGetsPythonsBackupsAndSlowNodes() throws IOException {
    byte[] raw = Files.readAllBytes(Paths.get("../../tests/late_vectors.json"));
    Case[] cases = new Gson().fromJson(new String(raw, UTF_8), Case[].class);
    assertTrue(cases.length > 0);
    for (int number = 0; number < cases.length; number++) {
      Late verdict = new Late(stage(cases[number]), cases[number].patience, cases[number].interval);
      List<List<Object>> backups = new ArrayList<>();
      verdict.backups.forEach(each -> backups.add(Arrays.asList(each.of.task, each.left)));
      assertEquals("line " + (number + 2), cases[number].backups, backups);
      assertEquals("line " + (number + 2), cases[number].slow, verdict.slowNodes);
    }
  }

  private static Stage stage(Case given) {
    Stage stage = new Stage();
    stage.isReduce = given.reduce;
    given.firstReports.forEach(row -> stage.firstReports.add(report(row)));
    for (JsonArray row : given.finished) {
      stage.finished.add(new Stage.Finished(row.get(0).getAsString(), at(row, 1), at(row, 2)));
    }
    for (JsonArray row : given.running) {
      Stage.Running each = new Stage.Running();
      each.task = (double) stage.running.size();
      each.node = row.get(0).getAsString();
      each.seconds = at(row, 1);
      each.score = at(row, 2);
      each.size = at(row, 3);
      each.hasBackup = row.get(4).getAsBoolean();
      if (!row.get(5).isJsonNull()) {
        each.first = report(row.get(5).getAsJsonArray());
      }
      each.stalled = at(row, 6);
      stage.running.add(each);
    }
    return stage;
  }

  private static Stage.Report report(JsonArray row) {
    return new Stage.Report(at(row, 0), at(row, 1));
  }

  private static double at(JsonArray row, int column) {
    return row.get(column).getAsDouble();
  }
}
