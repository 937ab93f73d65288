# The parts of rules.md and examiner.md that depend on what the agent is there for.
worker:
  checks: >-
    The run ends when every check passes; nothing that you say decides that. When you believe that they do, add a line
    `DONE` to STATUS.md.
  goal: >-
    Passing checks do not end the run: the goal does. Do as much of it as you can do well, and write tests for what you add.
    Only when all of it is done, add a line `DONE` to STATUS.md. An examiner then tests the goal with inputs of its own.
  checkedTask: >-
    Do your task and no other. It is finished when its check passes, and pawl ticks it off.
  task: >-
    Do your task and no other, code and tests together. It is proved by a new test that fails without your change and
    passes with it. Where no test fits, add a line `CHECK: <shell command>` to STATUS.md that does the same. When the task
    is finished, or was so already, add a line `DONE` there. pawl ticks it off.
  noChecks: >-
    This project has no checks yet, and needs one by the time that you add `DONE`. Set up its tests in the usual way for its
    language, such as a `test` script in package.json or a `tests` folder for pytest, with an ignore file for what is installed
    or built. pawl finds them when you stop, and holds all later work to them.

first:
  purpose: >-
    No work has been done yet. Write what will prove it: checks that fail today, and pass only once the goal is truly met.
  ending: >-
    At least one new test must fail today, and every CHECK line. End STATUS.md with short notes for the worker. If the goal
    cannot be tested, add a line `BLOCKED: <reason>`.

last:
  purpose: >-
    Workers have changed the code and believe that it is met. Find out whether it is: compare each thing that the goal asks
    for with the code, and look for what is missing, stubbed, special-cased or broken at its edges.
  ending: >-
    If the goal is met, your checks pass, and that is a good answer: do not invent a fault. The run then needs at least one
    test or CHECK that would fail on the starting code, so add one if the workers did not. End STATUS.md with a few
    lines for the person who reviews this: what you examined, and what you could not.
