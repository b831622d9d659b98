"""What is assumed: observations, transforms, the design, components and priors."""
