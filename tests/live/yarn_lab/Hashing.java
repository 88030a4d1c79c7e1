import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** A MapReduce job that is bound by CPU: its maps hash each line over and over. */
public class Hashing {
  public static class Repeating extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      String program = context.getConfiguration().get("hashing.setup");
      if (program != null && new ProcessBuilder(program).inheritIO().start().waitFor() != 0) {
        throw new IOException(program + " failed");
      }
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      MD5Hash hash = MD5Hash.digest(line.toString());
      for (int left = context.getConfiguration().getInt("hashing.times", 0); left > 0; left--) {
        hash = MD5Hash.digest(hash.getDigest());
      }
      context.write(line, new Text(hash.toString()));
    }
  }

  /** [GENERIC OPTIONS] INPUT OUTPUT HASHES_A_LINE REDUCES */
  public static void main(String[] words) throws Exception {
    GenericOptionsParser options = new GenericOptionsParser(words);
    String[] args = options.getRemainingArgs();
    Job job = Job.getInstance(options.getConfiguration(), "hashing");
    job.getConfiguration().set("hashing.times", args[2]);
    job.setMapperClass(Repeating.class);
    job.setOutputKeyClass(Text.class);
    job.setNumReduceTasks(Integer.parseInt(args[3]));
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    job.submit();
  }
}
