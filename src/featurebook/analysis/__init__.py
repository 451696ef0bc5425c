"""The analyst's whole job: `analyse`, its result, the saved model and the report."""
