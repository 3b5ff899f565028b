from made_runs import CHECKS, TASKS, manifest
from rashomon.model.check import Check, CheckType
from rashomon.model.task import Suite, Task
from rashomon.runner.rescore import rescored_manifest


def test_a_suites_shared_checks_do_not_replace_the_rules_of_a_probe_that_the_run_wrote():
    probe = Task("probe1-units", "Add a depth.", (Check("units", CheckType.RULE, description="In metres."),))
    run = manifest(suite=Suite((TASKS[0], probe)))
    typed, written = rescored_manifest(run, Suite(checks=CHECKS[:1]), rejudge=False).suite.tasks
    assert (typed.checks, written) == (CHECKS[:1], probe)
