"""The figures that the papers print. They are only ever shown: nothing is fitted or chosen by them."""
