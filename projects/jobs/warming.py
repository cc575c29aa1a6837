import joblib  # type: ignore[import-untyped]
import threadpoolctl


def survey_machine() -> None:
    """Both libraries cache what they find, so each job is spared a scan and a subprocess."""
    threadpoolctl.threadpool_info()
    joblib.cpu_count(only_physical_cores=True)
