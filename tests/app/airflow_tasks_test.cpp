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

TEST_F(AirflowTasks, ARunSaysSoIfItsTasksAreWithheld) {
    start(301);
    addRunsWithFailedTasks();
    answerInstead("taskInstances", {"", 403});
    EXPECT_EQ(box.syncedReasons(), "hidden=succeeded mended=succeeded source/s=succeeded");
    EXPECT_THAT(box.ask({"runs", "hidden"}, {"/runs/0/summary"}), HasSubstr("does not let us see"));
}

} // namespace
} // namespace stillgreen
