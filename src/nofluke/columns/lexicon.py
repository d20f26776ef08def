"""The words that headers are made of, by what they mean."""

# Where columns say the same thing, the earlier name is preferred.
_ROLES = {
    "model": "model classifier algorithm algo alg method system estimator learner agent "
    "regressor approach clf llm",
    "dataset": "dataset data task game benchmark env environment corpus",
    "run": "seed randomseed randomstate run repeat repetition rep replicate replication iteration "
    "iter trial restart",
    "fold": "fold cvfold kfold split resample",
    "item": "item example doc document question problem instance prompt query qid case testcase "
    "image sentence utterance",
    "cluster": "cluster",
    "sample": "sample attempt draw generation",
    "label": (
        "label true ytrue truelabel groundtruth gold goldlabel truth target actual trueclass ytest "
        "correctanswer goldanswer trueanswer expectedanswer expectedlabel "
        "actuallabel actualclass"
    ),
    "prediction": (
        "prediction pred ypred predicted predictedlabel predlabel predictedclass yhat modelanswer "
        "predictedanswer predanswer extractedanswer modelprediction"
    ),
    "probability": "probability prob proba yprob yproba yscore predprob predproba "
    "predictedprobability",
    "sd": "sd std stdev stddev standarddeviation",
    "se": "se sem stderr stderror standarderror",
    "n": "n count size total testsize testsetsize ntest nitems nexamples nsamples numitems "
    "numexamples numsamples samplesize games ngames numgames",
    "runs": "runs nruns numruns seeds nseeds numseeds trials ntrials",
}
ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split()}
# These suggest a role only to a column whose values already make it a key.
_LIKELY_ROLES = {
    "model": (
        "framework network net architecture arch backbone encoder policy solver optimizer "
        "optimiser variant configuration config strategy technique tool pipeline detector "
        "controller contestant "
        "retriever flow workflow wflow scheme forecaster engine checkpoint name modell methode "
        "verfahren algorithmus klassifikator ansatz modelo metodo método algoritmo modèle modele "
        "méthode algorithme modello модель метод алгоритм 模型 方法 算法 モデル 手法 모델"
    ),
    "dataset": (
        "objf objective function func scenario workload domain language lang collection database "
        "db datensatz aufgabe conjunto tarea tarefa jeu jeudedonnées tâche датасет "
        "数据集 任务 データセット"
    ),
    "run": "execution exec try round replica lauf durchlauf wiederholung versuch semilla ejecución "
    "repetición semente graine essai répétition запуск 种子",
    "fold": "cv falte pli pliegue фолд",
    "item": "topic segment scan record row filename frage beispiel pregunta ejemplo exemple",
}
LIKELY_ROLE_OF = {name: role for role, names in _LIKELY_ROLES.items() for name in names.split()}
PREFERENCE = {name: place for place, name in enumerate(ROLE_OF)}
ENDINGS = ("id", "name", "index", "idx", "number", "num", "no", "type")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LOWER_METRICS = word_set(
    "loss losses logloss error errors err rmse mse mae mape smape mase msle rmsle brier perplexity "
    "ppl rank ranks nll entropy wer cer ter ece fid regret latency runtime time duration seconds "
    "cost bpb bpc crps deviance misclassification ↓"
)
HIGHER_METRICS = word_set(
    "accuracy acc f1 auc auroc auprc precision recall mcc r2 bleu rouge ndcg mrr iou dice kappa "
    "reward return correct pass passed success solved resolved match em win roc psnr ssim ↑"
)
NEUTRAL = word_set("score scores value result metric performance mean")
RATES = word_set(
    "accuracy acc error errors err correct pass passed success solved resolved match em rate "
    "proportion agreement"
)
SHARES = (RATES - {"error", "errors", "err"}) | word_set(
    "f1 auc auroc auprc precision recall brier"
)
PARTS = word_set("train training test testing val valid validation dev eval holdout")
QUALIFIERS = PARTS | word_set(
    "best final macro micro weighted balanced "
    "top log pr rate exact percent metrics avg average norm at cross cv oof"
)
SPREADS = word_set("sd std stdev stddev se sem stderr var variance ci deviation")
TOTALS = word_set("average avg mean median overall total summary rank wins")
BOOKKEEPING = word_set(
    "step steps epoch epochs time tstamp timestamp date year duration runtime seconds latency "
    "cost params parameters flops memory size length tokens count classes features instances id "
    "idx index n runs seeds samples examples items rows cols columns attributes"
)
DETAILS = word_set(
    "num number of no fit score predict prediction inference wall start end elapsed mean avg total "
    "global input output prompt completion model data dataset series peak gpu cpu s sec ms min h "
    "m b mb gb usd"
)
SETTINGS = word_set(
    "lr learningrate batchsize weightdecay dropout optimizer momentum temperature hyperparams "
    "hyperparameters config hiddensize numlayers maxdepth nestimators hiddendim hiddenunits "
    "hiddenlayers convlayers nlayers numheads activation params minsamplesleaf minsamplessplit "
    "maxfeatures numleaves subsample colsamplebytree minchildweight minchildsamples reglambda "
    "regalpha nneighbors warmupratio"
)
GROUPS = word_set(
    "group patient subject speaker passage article user conversation video participant"
)
RATERS = (
    "rater|annotator|worker|judge|coder|labell?er|reviewer|grader|assessor|observer|evaluator"
    "|performer|listener"
)
OF_ERRORS = word_set("signed forecast prediction pred pct percent percentage rel relative")
MODEL_WORDS = word_set(
    "baseline ours proposed svm svc svr knn rf forest tree xgb xgboost lgbm lightgbm catboost "
    "adaboost boosting logistic logreg regression ridge lasso bayes nb mlp cnn rnn lstm gru gcn "
    "gat net resnet densenet efficientnet unet vgg vit yolo transformer bert roberta gpt llama "
    "mistral qwen gemma gemini claude deepseek ppo sac dqn ddpg trpo arima prophet adam sgd nsga "
    "pso sarima sarimax ets garch naive inception mobilenet convnext swin distilbert deberta"
)
DATASET_WORDS = word_set(
    "iris wine digits cancer diabetes adult glass sonar ionosphere yeast ecoli vehicle abalone "
    "housing credit heart spambase mnist cifar svhn imagenet coco voc cora citeseer pubmed imdb "
    "sst mnli qnli qqp mrpc cola rte squad mmlu gsm hellaswag arc winogrande humaneval mbpp "
    "hopper cheetah walker humanoid pong breakout zdt dtlz wfg etth ettm halfcheetah swimmer "
    "cartpole acrobot pendulum lunarlander mountaincar seaquest qbert minigrid fmnist emnist "
    "fashionmnist tinyimagenet stl celeba caltech cityscapes agnews yelp movielens wikitext conll "
    "snli stsb boolq piqa truthfulqa triviaqa hotpotqa gpqa ogbn mutag reacher"
)
TRUTH = word_set("true truth actual actuals real observed measured gold ground label labels target")
PREDICTED = word_set("pred preds prediction predictions predicted forecast fcst yhat hat oof")
_FOREIGN = {
    "metric": "metrica métrica metrik métrique metrique метрика 指标",
    "value": "valor wert valeur valore nilai значение",
    "mean": "promedio média moyenne mittelwert среднее 均值",
    "std": "desviacion desviación desv desvio desvío standardabweichung 标准差",
    "min": "minimo mínimo",
    "max": "maximo máximo",
    "accuracy": "exactitud exactitude acurácia acuracia accuratezza genauigkeit akurasi doğruluk "
    "точность 准确率",
    "precision": "précision precisión precisão precisao presisi",
    "time": "tiempo tempo temps zeit waktu время",
    "target": "cible",
    "epoch": "epoca época epoche époque эпоха",
    "date": "fecha datum tanggal дата 日期",
}
ENGLISH = {word: english for english, words in _FOREIGN.items() for word in words.split()}
ENGLISH_PHRASES = {
    r"^media$|\(media\)": "mean",  # elsewhere in a name, media is as likely English
    r"[ée]cart[-_ ]type|desvio[-_ ]padr[ãa]o|desviaci[óo]n[-_ ](est[áa]ndar|t[íi]pica)": "std",
}
