package autoscaling;

import com.google.protobuf.Struct;
import java.util.List;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.EnvironmentProvider;
import org.cloudsimbridge.env.Observable;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.TensorSpec;

/** Offers the environment, with its tensors and its action. */
public final class Provider implements EnvironmentProvider<Struct> {
  @Override
  public String name() {
    return "autoscaling";
  }

  @Override
  public Class<Struct> scenarioType() {
    return Struct.class;
  }

  @Override
  public Environment<Day> open(Struct scenario, Setup setup) {
    var fields = scenario.getFieldsMap();
    return new Autoscaling(
        (int) fields.get("max_vms").getNumberValue(), fields.get("per_vm").getNumberValue());
  }

  private record Autoscaling(int maxVms, double perVm) implements Environment<Day> {
    @Override
    public int modelVersion() {
      return 1;
    }

    @Override
    public List<Observable<Day>> observables() {
      var state =
          Specs.of("state", DType.DTYPE_FLOAT32, 2).addColumns("last_requests").addColumns("vms");
      var mask = Specs.of("action_mask", DType.DTYPE_BOOL, maxVms);
      return List.of(
          new Observable<>(state.build(), Day::writeState),
          new Observable<>(mask.build(), Day::writeMask));
    }

    @Override
    public List<TensorSpec> actions() {
      return List.of(Specs.of("extra_vms", DType.DTYPE_INT32).setChoices(maxVms).build());
    }

    @Override
    public boolean timeLimited() {
      return true;
    }

    @Override
    public Day start(Start start) {
      return new Day(maxVms, perVm, start);
    }
  }
}
