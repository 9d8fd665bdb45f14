"""Reading chat text without a model: words, sentences, dates, and what must not be quoted."""
