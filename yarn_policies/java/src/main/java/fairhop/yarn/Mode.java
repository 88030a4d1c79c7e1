package fairhop.yarn;

enum Mode {
  QUARANTINE,
  CAP
}
