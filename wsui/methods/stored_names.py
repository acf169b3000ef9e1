"""What model files call the parts that come in several kinds. Users keep those files, so only a home may change."""

STORED_NAMES = {
    "auto": "wsui.methods.auto:AutoModel",
    "constant": "wsui.methods.majority:Constant",
    "convex combination": "wsui.methods.amcl_cc:ConvexCombination",
    "dawid-skene": "wsui.methods.dawid_skene:DawidSkene",
    "linear": "wsui.methods.linear:LinearModel",
    "majority vote": "wsui.methods.majority:MajorityVote",
    "minimax rule": "wsui.methods.minimax:MinimaxRule",
    "network": "wsui.learning.model:TrainedNetwork",
    "count view": "wsui.methods.auto.views:CountView",
    "product view": "wsui.methods.auto.views:ProductView",
    "compressed view": "wsui.methods.auto.views:CompressedView",
    "features": "wsui.content.encoders:Features",
    "image embedding": "wsui.content.encoders:ImageEmbedding",
    "pixels": "wsui.content.encoders:Pixels",
    "text embedding": "wsui.content.encoders:TextEmbedding",
    "tf-idf": "wsui.content.encoders:TfIdf",
    "tf-idf of format 1": "wsui.learning.model:Format1TfIdf",
}
