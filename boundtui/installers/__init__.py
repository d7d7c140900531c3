"""Setting boundtui up in git, in CI and in agents. Each installer only plans; `InstallPlan.apply` writes."""
