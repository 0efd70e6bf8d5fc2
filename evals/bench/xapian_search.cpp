// The baseline for a second search: a process that opens Xapian's stored index and prints the five best.
#include <xapian.h>

#include <cstdio>

int main(int argc, char** argv) try {
    if (argc < 3)
        return 2;
    Xapian::Enquire enquire{Xapian::Database(argv[1])};
    enquire.set_weighting_scheme(Xapian::BM25Weight(1.2, 0, 1, 0.75, 0.5));
    const std::vector<std::string> words(argv + 2, argv + argc);
    enquire.set_query({Xapian::Query::OP_OR, words.begin(), words.end()});
    const Xapian::MSet hits = enquire.get_mset(0, 5);
    for (auto hit = hits.begin(); hit != hits.end(); ++hit)
        std::puts(hit.get_document().get_data().c_str());
    return 0;
} catch (...) {
    return 2;
}
