"""The array operations under the layers, each in the form that is fastest on its platform."""
