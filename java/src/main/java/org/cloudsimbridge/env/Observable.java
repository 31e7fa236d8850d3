package org.cloudsimbridge.env;

import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.cloudsimbridge.v1.TensorSpec;

/** A tensor, with the code that writes every byte of it for one episode. */
public record Observable<E>(TensorSpec spec, BiConsumer<E, ByteBuffer> writer) {}
