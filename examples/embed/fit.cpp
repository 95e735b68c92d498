// Fits an LDA and a support vector machine to rows from standard input, and saves both:
//
//     fit N_FEATURES lda.hbt svm.hbt < rows.txt
//
// Each row is its class, 0 or 1, and then its features. Python and C can load the files.
#include <hanbetsu/discriminant.hpp>
#include <hanbetsu/metrics.hpp>
#include <hanbetsu/svm.hpp>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void grade_and_save(const hanbetsu::Model& model, const hanbetsu::Dataset& data, const char* path) {
  std::vector<double> scores(data.table.rows);
  model.decision_function(data.table, scores);
  const double auc = hanbetsu::roc_auc({.labels = hanbetsu::Column::of(data.classes.data(), scores.size()),
                                        .scores = hanbetsu::Column::of(scores.data(), scores.size())});
  model.save(path);
  std::cout << path << ": training AUC " << auc << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: fit N_FEATURES LDA_FILE SVM_FILE < ROWS");
  const std::size_t n_features = std::stoul(argv[1]);

  std::vector<std::int32_t> classes;
  std::vector<double> values;
  for (std::int32_t label = 0; std::cin >> label;) {
    classes.push_back(label);
    for (double value = 0; values.size() < classes.size() * n_features && std::cin >> value;)
      values.push_back(value);
  }
  if (!std::cin.eof() || values.size() != classes.size() * n_features) {
    throw std::invalid_argument("Each row needs a class and then one number per feature.");
  }

  const hanbetsu::Dataset data{.table = hanbetsu::Table::row_major(values.data(), classes.size(), n_features),
                               .classes = classes,
                               .n_classes = 2};
  grade_and_save(hanbetsu::fit_discriminant(data), data, argv[2]);
  grade_and_save(hanbetsu::fit_svm(data, {.c = 10, .standardize = true}), data, argv[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
