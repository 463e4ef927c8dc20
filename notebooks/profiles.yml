# The parameters that `make book PROFILE=...` passes to each notebook, as notebook: {name: value}.
# Whatever is not set here keeps the value in the notebook's own parameters cell.
quick:
  robust-results: {recompute: false}
  sanfsp-faces: {n_trials: 3, max_classes: 6}
  sanfsp-objects: {n_trials: 3, max_classes: 6}
  sanfsp-ablation: {n_trials: 3, max_classes: 6}
  glr-mcc-tables: {n_trials: 3}
  your-method: {n_trials: 3, face_trials: 2}
  glr-mcc-faces: {n_trials: 3}

full:
  sanfsp-faces: {all_of_pie: true}
