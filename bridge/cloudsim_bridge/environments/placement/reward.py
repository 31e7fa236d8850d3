"""The weights of the placement reward."""

from typing import Annotated, Any, Literal

from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive, Share
from cloudsim_bridge.settings import settings

# At these, in g/kWh and for a MWh, the terms of carbon and of the bill equal that of energy.
_USUAL_CARBON, _USUAL_PRICE = 400, 100


@settings
class Reward:
    alpha: NonNegative
    beta: NonNegative
    gamma: NonNegative
    lambda_: NonNegative = Field(alias="lambda")
    sla: Literal["share", "indicator"]
    sla_tolerance: Share
    max_slowdown: Annotated[float, Field(ge=1)]
    power_scale_w_per_vm: Positive
    price_scale_per_vm_h: Positive
    carbon: NonNegative = 0
    bill: NonNegative = 0

    def message(self, slots: int) -> dict[str, Any]:
        return {
            "alpha": self.alpha,
            "beta": self.beta,
            "gamma": self.gamma,
            "lambda": self.lambda_,
            "sla_indicator": self.sla == "indicator",
            "sla_tolerance": self.sla_tolerance,
            "max_slowdown": self.max_slowdown,
            "power_scale_w": self.power_scale_w_per_vm * slots,
            "price_scale_per_h": self.price_scale_per_vm_h * slots,
            "per_carbon_w": self.carbon / (self.power_scale_w_per_vm * slots * _USUAL_CARBON),
            "per_bill_w": self.bill / (self.power_scale_w_per_vm * slots * _USUAL_PRICE),
        }
