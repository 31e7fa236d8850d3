package org.cloudsimbridge.session;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.EnvironmentProvider;
import org.cloudsimbridge.v1.Setup;

/** The environments that a session may open. */
public record Environments(List<EnvironmentProvider<?>> providers) {
  private static final Map<String, Environments> FOUND = new ConcurrentHashMap<>();

  /** Those on this JVM's class path, and on another, which may be empty. */
  public static Environments find(String classPath) {
    return FOUND.computeIfAbsent(classPath, Environments::load);
  }

  public static URL[] urls(String classPath) {
    var urls = new ArrayList<URL>();
    for (var entry : classPath.split(File.pathSeparator)) {
      try {
        if (!entry.isEmpty()) {
          urls.add(new File(entry).toURI().toURL());
        }
      } catch (MalformedURLException problem) {
        throw new IllegalArgumentException("the class path has " + entry, problem);
      }
    }
    return urls.toArray(URL[]::new);
  }

  Environment<?> open(Setup setup) throws InvalidProtocolBufferException {
    var name = setup.getEnvironment();
    for (var provider : providers) {
      if (name.isEmpty()
          ? setup.getScenario().is(provider.scenarioType())
          : name.equals(provider.name())) {
        return open(provider, setup);
      }
    }
    throw new IllegalArgumentException(
        "the agent asks for the environment %s, but this simulator has %s"
            .formatted(
                name.isEmpty() ? setup.getScenario().getTypeUrl() : name,
                String.join(", ", providers.stream().map(EnvironmentProvider::name).toList())));
  }

  private static <S extends Message> Environment<?> open(
      EnvironmentProvider<S> provider, Setup setup) throws InvalidProtocolBufferException {
    return provider.open(setup.getScenario().unpack(provider.scenarioType()), setup);
  }

  private static Environments load(String classPath) {
    var loader = new URLClassLoader(urls(classPath), Environments.class.getClassLoader());
    var providers = new ArrayList<EnvironmentProvider<?>>();
    ServiceLoader.load(EnvironmentProvider.class, loader).forEach(providers::add);
    return new Environments(providers);
  }
}
