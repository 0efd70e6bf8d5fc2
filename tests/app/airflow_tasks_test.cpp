#include "tests/support/airflow_source.h"

namespace stillgreen {
namespace {

struct AirflowTasks : AirflowSource {
    void addRunsWithFailedTasks() {
        addDag("hidden");
        addDag("mended");
        addRun("mended", due - 24h, "success");
        addTask("load", "failed");
        addRun("mended", due, "success");
        addTask("load", "success");
        addRun("hidden", due, "success");
        addTask("load", "failed", 0);
        addTask("load", "failed", 1);
        addTask("clean_up", "success");
    }
};

TEST_F(AirflowTasks, AFailedTaskFailsARunThatAirflowCallsASuccess) {
    start(301);
    addRunsWithFailedTasks();
    answerInstead("taskInstances", {"", 500});
    box.expectFailedPoll("answered 500");
    meddle({});
    EXPECT_EQ(box.syncedReasons(), "hidden=failed mended=succeeded source/s=succeeded");
    EXPECT_THAT(box.must({"runs", "hidden"}), HasSubstr("but the task load failed"));
}

TEST_F(AirflowTasks, AmongTooManyToListEachDagsLastSuccessIsAskedAbout) {
    start(210);
    pageSize = 100;
    addDag("wide");
    addRun("wide", due, "failed");
    for (int item = 0; item < 2001; ++item)
        addTask("each", "failed", item);
    addRunsWithFailedTasks();
    for (const char* dag : {"hidden", "mended"})
        serveTasksOf(dag, "scheduled__" + formatInstant(due));
    EXPECT_EQ(box.syncedReasons(), "hidden=failed mended=succeeded source/s=succeeded wide=failed");
}

TEST_F(AirflowTasks, AirflowIsBelievedIfTheSourceSaysSo) {
    start(301, ", ignoreFailedTasks: true");
    addRunsWithFailedTasks();
    EXPECT_EQ(box.syncedReasons(), "hidden=succeeded mended=succeeded source/s=succeeded");
}

TEST_F(AirflowTasks, APollFailsIfItsUserMayNotReadThem) {
    start(301);
    addRunsWithFailedTasks();
    answerInstead("taskInstances", {"", 403});
    box.expectFailedPoll("does not let this user read tasks");
}

TEST_F(AirflowTasks, ARunSaysSoIfTheServerHasNoListOfThem) {
    start(202);
    addRunsWithFailedTasks();
    answerInstead("taskInstances", {"", 404});
    EXPECT_EQ(box.syncedReasons(), "hidden=succeeded mended=succeeded source/s=succeeded");
    EXPECT_THAT(box.ask({"runs", "hidden"}, {"/runs/0/summary"}), HasSubstr("has no list"));
}

TEST_F(AirflowTasks, ASavedListOfThemCountsInAnyOrderAndInAnyFile) {
    addRunsWithFailedTasks();
    const std::string runList = Json{{"dag_runs", runs}, {"total_entries", runs.size()}}.dump();
    const std::string taskList = Json{{"task_instances", tasks}, {"total_entries", tasks.size()}}.dump();
    box.write("runs.json", runList);
    box.write("tasks.json", taskList);
    box.write("both.json", taskList + runList);
    EXPECT_EQ(box.ask({"status", "runs.json", "tasks.json"}, {"/lanes/*/reason"}), "failed succeeded");
    EXPECT_EQ(box.ask({"status", "both.json"}, {"/lanes/*/reason"}), "failed succeeded");

    const harness::Finished alone = box.run({"status", "tasks.json"});
    EXPECT_EQ(alone.status, 2);
    EXPECT_THAT(alone.err, HasSubstr("the run itself is not"));
}

TEST_F(AirflowTasks, AListOfThemDoesNotClearTheDoubtAboutAnUnreadableRun) {
    addRunsWithFailedTasks();
    box.write("tasks.json", Json{{"task_instances", tasks}}.dump());
    runs.back()["end_date"] = "soon";
    box.must({"import", box.write("runs.json", Json{{"dag_runs", runs}}.dump())});
    EXPECT_EQ(box.ask({"status", "--lane", "hidden"}, {"/lanes/0/reason"}), "unobserved");
    EXPECT_EQ(box.run({"import", "tasks.json"}).status, 2);
    EXPECT_EQ(box.ask({"status", "--lane", "hidden"}, {"/lanes/0/reason"}), "unobserved");
}

TEST_F(AirflowTasks, AListOfThemThatGoesOnIsNoted) {
    addRunsWithFailedTasks();
    box.write("runs.json", Json{{"dag_runs", runs}}.dump());
    box.write("tasks.json", Json{{"task_instances", tasks}, {"total_entries", 500}}.dump());
    const harness::Finished read = box.run({"import", "runs.json", "tasks.json"});
    EXPECT_THAT(read.out + read.err, HasSubstr("The list of tasks goes on"));
}

} // namespace
} // namespace stillgreen
