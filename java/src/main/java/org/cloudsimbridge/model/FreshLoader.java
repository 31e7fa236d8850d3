package org.cloudsimbridge.model;

import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.lang.StackWalker.Option.SHOW_HIDDEN_FRAMES;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.Optional;
import java.util.Set;

/** Loads a model's classes anew for one episode, so that no static field outlasts it. */
final class FreshLoader extends URLClassLoader {
  static final String NAME = "model";

  final ModelEpisode episode;

  private final URLClassLoader shared;

  /** Classes that {@code shared} has come from the JVM's class path, and stay compiled. */
  FreshLoader(URL[] classPath, URLClassLoader shared, ModelEpisode episode) {
    super(NAME, classPath, FreshLoader.class.getClassLoader());
    this.shared = shared;
    this.episode = episode;
  }

  /**
   * By the calling classes, since a thread of a common pool may work for any episode. A method
   * reference such as {@code Bridge::seed} has only a hidden frame.
   */
  static Optional<ModelEpisode> callersEpisode() {
    return StackWalker.getInstance(Set.of(RETAIN_CLASS_REFERENCE, SHOW_HIDDEN_FRAMES))
        .walk(
            frames ->
                frames
                    .map(frame -> frame.getDeclaringClass().getClassLoader())
                    .filter(FreshLoader.class::isInstance)
                    .map(loader -> ((FreshLoader) loader).episode)
                    .findFirst());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    var file = name.replace('.', '/') + ".class";
    synchronized (getClassLoadingLock(name)) {
      var loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      return findResource(file) != null && shared.getResource(file) == null
          ? findClass(name)
          : super.loadClass(name, resolve);
    }
  }
}
