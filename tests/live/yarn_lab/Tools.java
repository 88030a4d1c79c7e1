import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Runs the Tool that each line names, with its arguments, and answers with the exit status. */
public class Tools {
  public static void main(String[] ignored) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = lines.readLine()) != null; ) {
      String[] words = line.split("\t");
      int status = 1;
      try {
        Tool tool = (Tool) Class.forName(words[0]).getConstructor().newInstance();
        String[] arguments = Arrays.copyOfRange(words, 1, words.length);
        status = ToolRunner.run(new Configuration(), tool, arguments);
      } catch (Exception error) {
        error.printStackTrace();
      }
      answers.println(status);
    }
    System.exit(0);
  }
}
