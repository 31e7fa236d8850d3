# predecessor: (1 + e^(cost_offset − cost)) × nominal time ÷ response
# equation_13: (1 + e^(−k × cost)) × execution time ÷ response
form: predecessor
cost_offset: 1.5
k: 1.0
# Both forms floor at 0, so under overload they pay for leaving some jobs to wait for minutes.
penalty_per_late_s: ${by_scenario:{lars_bursty:1.0,default:0.0}}
