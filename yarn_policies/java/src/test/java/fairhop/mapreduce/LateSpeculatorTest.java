package fairhop.mapreduce;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;

import fairhop.yarn.Log;
import fairhop.yarn.SettingNames;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.api.records.JobState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptState;
import org.apache.hadoop.mapreduce.v2.api.records.TaskState;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptFailEvent;
import org.apache.hadoop.mapreduce.v2.app.job.event.TaskAttemptKillEvent;
import org.apache.hadoop.mapreduce.v2.app.speculate.SpeculatorEvent;
import org.apache.hadoop.test.GenericTestUtils;
import org.junit.After;
import org.junit.Test;

/** The speculator in the real ApplicationMaster, which loads it by its name. */
public class LateSpeculatorTest {
  private static final String[] HOSTS = {"127.0.0.1", "127.0.0.2", "127.0.0.3", "127.0.0.4"};
  private static final String SLOW = HOSTS[3];

  private final Log log = new Log();
  private Master master = new Master(4, 0);
  private int expectedFailures;

  @After
  public void stop() {
    master.stop();
    assertEquals(expectedFailures, log.count("The speculator failed"));
  }

  /** Four attempts start now. After 20 s, three are a fifth done, and the last a twentieth. */
  private void runWithSlowMap() {
    master.place(HOSTS);
    reportMaps(2, 0, 0, 0, 0);
    reportMaps(20, 0.2, 0.2, 0.2, 0.05);
  }

  private void reportMaps(int seconds, double... progress) {
    for (int task = 0; task < progress.length; task++) {
      master.at(seconds).report(master.map(task, 0), progress[task]);
    }
  }

  private void reportReduces(int seconds, double... progress) {
    for (int task = 0; task < progress.length; task++) {
      master.at(seconds).report(master.reduce(task, 0), progress[task]);
    }
  }

  private void assertSucceeds() throws Exception {
    GenericTestUtils.waitFor(() -> master.job.getState() == JobState.SUCCEEDED, 10, 120_000);
  }

  @Test
  public void aSlowMapIsBackedUpOnceAndTheBackupWins() throws Exception {
    master.begin();
    runWithSlowMap();
    assertEquals(1, master.scan());
    assertEquals(1, master.scan());
    assertEquals(1, log.count(master.map(3, 0) + " on " + SLOW + ". It is at 5% after 20 s, and has"
        + " about 342 s left. A new attempt should take 92 s."));
    master.place(HOSTS[0]);
    assertEquals(0, master.scan());
    master.at(100).finish(master.map(3, 1));
    assertEquals(TaskAttemptState.KILLED, master.attempt(master.map(3, 0)).getState());
    for (int task = 0; task < 3; task++) {
      master.finish(master.map(task, 0));
    }
    assertSucceeds();
  }

  @Test
  public void aMapThatIsFarBehindAtItsFirstReportIsBackedUp() throws Exception {
    master.begin().place(HOSTS);
    reportMaps(15, 0.6, 0.6, 0.35, 0.15);
    assertEquals(1, master.scan());
    assertNotNull(master.attempt(master.map(3, 1)));
  }

  @Test
  public void itScansUnasked() throws Exception {
    master.conf.setInt(MRJobConfig.SPECULATIVE_RETRY_AFTER_NO_SPECULATE, 10);
    master.begin();
    runWithSlowMap();
    GenericTestUtils.waitFor(() -> log.count("Backing up " + master.map(3, 0)) == 1, 10, 120_000);
  }

  @Test
  public void aTaskThatWaitsForAContainerComesFirst() throws Exception {
    master = new Master(5, 0).begin();
    runWithSlowMap();
    assertEquals(1, master.scan());
    assertEquals(0, log.count("Backing up"));
    master.place(HOSTS[0]);
    assertEquals(1, master.scan());
    assertNotNull(master.attempt(master.map(3, 1)));
  }

  @Test
  public void theThirdThatHadoopKeepsForTheSortIsNotSlowness() throws Exception {
    master = new Master(4, 1).begin();
    master.place(HOSTS[0], HOSTS[1], HOSTS[2]);
    for (int task = 0; task < 3; task++) {
      master.at(100).finish(master.map(task, 0));
    }
    master.place(SLOW, SLOW);
    master.at(101).report(master.map(3, 0), 0);
    master.at(121).report(master.map(3, 0), 0.667 * 20 / 110);
    assertEquals(0, master.scan());
  }

  @Test
  public void aMapWhoseMergeOutlastsAWholeTaskIsBackedUp() throws Exception {
    master = new Master(4, 1).begin();
    master.place(HOSTS);
    master.place(HOSTS[0]);
    for (int task = 0; task < 3; task++) {
      master.at(100).finish(master.map(task, 0));
    }
    master.report(master.map(3, 0), 0.667);
    master.at(190).report(master.map(3, 0), 0.7);
    assertEquals(0, master.scan());
    master.at(210).report(master.map(3, 0), 0.71);
    assertEquals(1, master.scan());
  }

  @Test
  public void aLargeInputIsNotSlowness() throws Exception {
    master.begin().place(HOSTS);
    reportMaps(2, 0, 0, 0, 0);
    for (int task = 0; task < 4; task++) {
      master.at(20).report(master.map(task, 0), task < 3 ? 0.2 : 0.05, 1000);
    }
    assertEquals(0, master.scan());
  }

  @Test
  public void aMapThatNeverReportsIsBackedUp() throws Exception {
    master.begin().place(HOSTS);
    reportMaps(2, 0, 0, 0);
    reportMaps(20, 0.2, 0.2, 0.2);
    assertEquals(0, master.scan());
    reportMaps(56, 0.6, 0.6, 0.6);
    assertEquals(1, master.scan());
    assertEquals(1, log.count("It has not reported after 56 s"));
  }

  @Test
  public void aBackupOnTheSlowNodeIsMovedThreeTimesAtMost() throws Exception {
    master.begin();
    runWithSlowMap();
    master.scan();
    for (int attempt = 1; attempt <= 3; attempt++) {
      master.place(SLOW);
      assertEquals(TaskAttemptState.KILLED, master.attempt(master.map(3, attempt)).getState());
      assertEquals(1, master.scan());
    }
    master.place(SLOW);
    assertEquals(0, master.scan());
    assertEquals(TaskAttemptState.RUNNING, master.attempt(master.map(3, 4)).getState());
    assertEquals(TaskAttemptState.RUNNING, master.attempt(master.map(3, 0)).getState());
  }

  @Test
  public void aBackupShunsAnotherSlowNodeButARetryDoesNot() throws Exception {
    master = new Master(5, 0).begin();
    runWithSlowMap();
    master.place("127.0.0.5");
    master.report(master.map(4, 0), 0);
    reportMaps(40, 0.4, 0.4, 0.4, 0.1, 0.1);
    assertEquals(2, master.scan());
    master.send(new TaskAttemptFailEvent(master.map(0, 0)));
    master.place("127.0.0.5", HOSTS[1], SLOW);
    assertEquals(1, log.count("Moving the backup " + master.map(3, 1) + ", because 127.0.0.5 is"));
    assertEquals(1, log.count("Moving"));
    assertEquals(TaskAttemptState.RUNNING, master.attempt(master.map(0, 1)).getState());
  }

  @Test
  public void aBackupWhoseOriginalHasDiedIsNotMoved() throws Exception {
    master.begin();
    runWithSlowMap();
    master.scan();
    master.send(new TaskAttemptKillEvent(master.map(3, 0), "preempted"));
    master.place(SLOW, SLOW);
    assertEquals(0, master.scan());
    assertEquals(0, log.count("Moving"));
  }

  @Test
  public void aBackupThatFailsIsNotRepeated() throws Exception {
    master.begin();
    runWithSlowMap();
    master.scan();
    master.place(HOSTS[0]);
    master.send(new TaskAttemptFailEvent(master.map(3, 1)));
    assertEquals(0, master.scan());
    assertEquals(TaskState.RUNNING, master.task(master.map(3, 0)).getState());
  }

  @Test
  public void aTaskOnItsLastTryGetsNoBackupWhoseFailureWouldFailIt() throws Exception {
    master.conf.setInt(MRJobConfig.MAP_MAX_ATTEMPTS, 2);
    master.begin().place(HOSTS);
    master.send(new TaskAttemptFailEvent(master.map(3, 0)));
    master.place(SLOW);
    reportMaps(2, 0, 0, 0);
    master.report(master.map(3, 1), 0);
    reportMaps(20, 0.2, 0.2, 0.2);
    master.report(master.map(3, 1), 0.05);
    assertEquals(0, master.scan());
  }

  @Test
  public void aMapThatLostItsOutputAndIsScheduledAgainGetsNoBackup() throws Exception {
    master = new Master(4, 1).begin();
    runWithSlowMap();
    master.place(SLOW);
    master.finish(master.map(3, 0));
    master.send(new TaskAttemptKillEvent(master.map(3, 0), "its node was lost"));
    assertEquals(TaskState.SCHEDULED, master.task(master.map(3, 0)).getState());
    assertEquals(1, master.scan());
    assertEquals(JobState.RUNNING, master.job.getState());
  }

  /** The first reduce is launched 980 s before the others, and all wait for the map. */
  private void runWithSlowReduce(boolean onMaps, boolean onReduces) throws Exception {
    master = new Master(1, 4).begin(onMaps, onReduces);
    master.place(HOSTS[0], HOSTS[0]);
    reportReduces(2, 0);
    master.at(980).place(HOSTS[1], HOSTS[2], SLOW);
    reportReduces(982, 0, 0, 0, 0);
    assertEquals(0, master.at(1000).scan());
    master.finish(master.map(0, 0));
    reportReduces(1002, 0.67, 0.67, 0.67, 0.67);
    reportReduces(1020, 0.75, 0.75, 0.75, 0.69);
  }

  @Test
  public void aReduceIsTimedFromTheEndOfTheMaps() throws Exception {
    runWithSlowReduce(false, true);
    assertEquals(1, master.scan());
    assertEquals(1, log.count(master.reduce(3, 0) + " on " + SLOW + ". It is at 69% after 20 s"));
  }

  @Test
  public void reducesAreLeftAloneIfTheJobSaysSo() throws Exception {
    runWithSlowReduce(true, false);
    assertEquals(0, master.scan());
  }

  @Test
  public void mapsAreLeftAloneIfTheJobSaysSo() throws Exception {
    master.begin(false, true);
    runWithSlowMap();
    assertEquals(0, master.scan());
  }

  @Test
  public void aLoneTaskHasNothingToBeComparedWith() throws Exception {
    master = new Master(1, 0).begin();
    master.place(SLOW);
    reportMaps(2, 0);
    reportMaps(1000, 0.001);
    assertEquals(0, master.scan());
    master.finish(master.map(0, 0));
    assertSucceeds();
  }

  @Test
  public void tasksFromBeforeARestartShowWhatIsUsual() throws Exception {
    master = Master.recovering(4, 0, 1).begin();
    master.place(HOSTS);
    for (int task = 0; task < 3; task++) {
      master.at(100).finish(master.map(task, 0));
    }
    master.stop();
    master = Master.recovering(4, 0, 2).at(200).begin();
    assertEquals(1, master.waiting());
    master.place(SLOW);
    TaskAttemptId again = master.map(3, 1000);
    master.at(202).report(again, 0);
    master.at(220).report(again, 0.05);
    assertEquals(1, master.scan());
    assertEquals(1, log.count("A new attempt should take 100 s"));
  }

  @Test
  public void theWaitOfReducesBeforeARestartIsNotTakenForWork() throws Exception {
    master = Master.recovering(1, 5, 1).begin();
    master.place(HOSTS);
    master.at(3000).finish(master.map(0, 0));
    master.at(3010).place(HOSTS[0]);
    for (int task = 0; task < 4; task++) {
      master.at(3110).finish(master.reduce(task, 0));
    }
    master.stop();
    master = Master.recovering(1, 5, 2).at(4000).begin();
    master.place(SLOW);
    TaskAttemptId again = master.reduce(4, 1000);
    master.at(4002).report(again, 0.67);
    master.at(4020).report(again, 0.68);
    assertEquals(1, master.scan());
    assertEquals(1, log.count("A new attempt should take 100 s"));
  }

  @Test
  public void hadoopsCapHolds() throws Exception {
    master = new Master(8, 0);
    master.conf.setInt(MRJobConfig.SPECULATIVE_MINIMUM_ALLOWED_TASKS, 1);
    master.begin().place(HOSTS);
    master.place(HOSTS);
    reportMaps(2, 0, 0, 0, 0, 0, 0, 0, 0);
    reportMaps(20, 0.2, 0.2, 0.2, 0.05, 0.2, 0.2, 0.2, 0.04);
    assertEquals(1, master.scan());
    assertEquals(1, master.scan());
    master.place(HOSTS[0]);
    master.finish(master.map(7, 1));
    assertEquals(1, master.scan());
    assertNotNull(master.attempt(master.map(3, 1)));
  }

  @Test
  public void badSettingsAreLoggedAndTheDefaultsUsed() throws Exception {
    master.conf.set(SettingNames.PATIENCE, "1 minute");
    master.conf.set(SettingNames.MOVES, "-1");
    master.conf.set(MRJobConfig.SPECULATIVECAP_RUNNING_TASKS, "NaN");
    master.begin();
    runWithSlowMap();
    assertEquals(1, master.scan());
    assertEquals(1, log.count("is '1 minute', which is no number from 1 to 2147483647. Using 12."));
    assertEquals(3, log.count("which is no number"));
  }

  @Test
  public void aMisspeltSettingIsLogged() throws Exception {
    master.conf.set("fairhop.speculator.max-move", "0");
    master.conf.set(SettingNames.MOVES, "1");
    master.conf.set("fairhop.containment.file", "/from/yarn-site.json");
    master.begin();
    assertEquals(1, log.count("'fairhop.speculator.max-move' is not a setting"));
    assertEquals(1, log.count("is not a setting"));
  }

  @Test
  public void patienceFollowsTheIntervalBetweenReports() throws Exception {
    master.conf.setInt(MRJobConfig.TASK_TIMEOUT, 3_600_000);
    master.begin();
    runWithSlowMap();
    assertEquals(0, master.scan());
    assertEquals(1, log.count("after 72 s"));
  }

  @Test
  public void anErrorEndsTheBackupsAndNotTheJob() throws Exception {
    master.begin();
    master.send(new SpeculatorEvent(master.map(99, 0), true, 0));
    expectedFailures = 1;
    runWithSlowMap();
    assertEquals(0, master.scan());
    for (int task = 0; task < 4; task++) {
      master.finish(master.map(task, 0));
    }
    assertSucceeds();
  }
}
