package fairhop.yarn;

/** What the audit reads from /jmx?qry=fairhop:name=Containment. It never shows the salt. */
public interface ContainmentMXBean {
  /** The value of fairhop.containment.file. */
  String getFile();

  /** The SHA-256, in hex, of the file whose rules are in force, or "". */
  String getDigest();

  /** What is wrong with the file now, or "". */
  String getProblem();

  /** Containers taken back since this process started. */
  long getWithheld();

  /** Errors inside the processor since this process started. */
  long getErrors();

  /** Whether a node is named host:port. */
  boolean isNodeNamesHavePorts();
}
