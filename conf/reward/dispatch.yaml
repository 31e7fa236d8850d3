# predecessor: (1 + e^(cost_offset − cost)) × nominal time ÷ response
# equation_13: (1 + e^(−k × cost)) × execution time ÷ response
form: predecessor
cost_offset: 1.5
k: 1.0
