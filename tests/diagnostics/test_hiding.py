from diagnostics.goal import Goal, Metric
from diagnostics.hiding import hide_test_labels
from tests.diagnostics.planting import noisy, prepared, split_of


def test_sealed_rows_that_a_split_sets_aside_lose_their_labels_too():
    frame = noisy().assign(camera=["phone", "web"] * 500)
    sealed = split_of(frame).ids_in("test")
    table, target, split = prepared(
        frame, sealed=sealed, source=("camera", "phone"), source_only=True
    )
    assert split.sizes["unlabelled"] > 50
    shown = hide_test_labels(table, Goal(target, Metric("accuracy")), split, ()).table.frame
    were_sealed = shown.merge(table.frame.loc[sealed, list("abcd")])
    assert len(were_sealed) == len(sealed)
    assert were_sealed.y.isna().all()
