package org.cloudsimbridge.session;

/** Runs one session for a {@link Server}. It takes no arguments. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    String failure;
    try {
      failure = Session.start(Server.await(), Environments.find("")).ending().join();
    } catch (IllegalArgumentException problem) {
      failure = problem.getMessage();
    }
    report(failure);
    if (failure != null) {
      System.exit(1);
    }
  }

  /** Says how a session ended. */
  public static void report(String failure) {
    if (failure == null) {
      System.out.println("The run is done. The server has its results.");
    } else {
      System.err.println("error: " + failure);
    }
  }
}
