package fairhop.mapreduce;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RecentTest {
  @Test
  public void aScanSeesOnlyTheLatestOfManyTasks() {
    Recent recent = new Recent();
    for (int task = 0; task < 100_000; task++) {
      recent.addFinished(new Stage.Finished("node", task, 0));
      recent.addStartup(task);
    }
    Stage stage = recent.stage(false);
    assertEquals(Recent.KEPT, stage.finished.size());
    assertEquals(Recent.KEPT, stage.startups.size());
    assertEquals(99_999, stage.finished.get(Recent.KEPT - 1).seconds, 0);
  }
}
