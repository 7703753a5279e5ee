class Courier:
    def note(self, quote, track):
        pass

    def send(self, matches):
        pass
