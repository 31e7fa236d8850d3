package org.cloudsimbridge.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.TensorSpec;

/** Puts a question of the model's own to the agent. */
final class Asker implements Decider {
  final String name;

  private final Attachment attachment;
  private final int choices;
  private int answer;

  Asker(Attachment attachment, String name) {
    this.attachment = attachment;
    this.name = name;
    choices = attachment.declared.questions.get(name);
  }

  int ask() {
    attachment.episode.decide(this);
    return answer;
  }

  @Override
  public List<Tensor> tensors() {
    attachment.offer(Set.of());
    var model = attachment.declared.modelTable(attachment.simulation);
    var all = new byte[choices];
    Arrays.fill(all, (byte) 1);
    var mask =
        new Tensor(Specs.of("action_mask", DType.DTYPE_BOOL, choices).build(), out -> out.put(all));
    return List.of(Tensor.state(List.of(model)), model, mask);
  }

  @Override
  public List<TensorSpec> actions() {
    return List.of(Specs.of("answer", DType.DTYPE_INT32).setChoices(choices).build());
  }

  @Override
  public void accept(ByteBuffer action) {
    answer = action.getInt();
    Require.range("the answer to " + name, answer, 0, choices - 1);
  }

  @Override
  public String whyNeverAsked() {
    return "the model never put its question " + name;
  }
}
