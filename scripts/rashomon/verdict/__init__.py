"""From trials to pairs, an effect and a recommendation. Nothing here reads or writes."""
