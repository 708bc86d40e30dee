// Checks.exe BUILD MOD: run as a game, it compares what the binding gives with the build that was published.
using System;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Sprout;

static class Checks
{
    static string build;

    static void Check(bool holds, string what)
    {
        if (!holds) throw new Exception("failed: " + what);
        Console.WriteLine("ok " + what);
    }

    static T Thrown<T>(Action action) where T : Exception
    {
        try { action(); } catch (T thrown) { return thrown; }
        return null;
    }

    static void Await(Task task) => task.GetAwaiter().GetResult();
    static byte[] Built(string path) => File.ReadAllBytes(Path.Combine(build, path));

    static byte[] Rest(Stream stream)
    {
        var copy = new MemoryStream();
        Await(stream.CopyToAsync(copy));
        return copy.ToArray();
    }

    static void Names(Game game)
    {
        Check(game.GetRelease().Name == "Game" && game.GetRelease().Version == "1", "release");
        Check(game.Stat("data/é.bin").Value.Size == 300000 && game.Stat("data").Value.IsFolder, "stat");
        Check(game.Stat("none") == null && Thrown<FileNotFoundException>(() => game.Open("none")) != null, "no file");
        Check(game.List("data").Keys.SequenceEqual(new[] { "bundle", "hero", "stalled", "é.bin" }), "list");
        Check(Thrown<ArgumentException>(() => game.Open("data/hero\0x")) != null, "NUL");
        Login login = Login.Take();
        Check(login.Ticket.SequenceEqual(new byte[] { 97, 98 }) && Login.Take() == null, "login");
    }

    static void Streams(Game game)
    {
        byte[] whole = Built("data/é.bin"), buffer = new byte[10];
        using (SproutStream stream = game.Open("data/é.bin"))
        {
            stream.ReadTimeout = 0;
            Check(Thrown<SproutException>(() => stream.ReadByte()).Status == Status.Absent && stream.Position == 0, "absent");
            stream.ReadTimeout = Timeout.Infinite;
            stream.Seek(-4, SeekOrigin.End);
            Check(stream.Read(buffer, 3, 7) == 4 && buffer.Skip(3).Take(4).SequenceEqual(whole.Skip(299996)), "read at the end");
            Check(stream.Read(buffer, 0, 10) == 0 && stream.Read(buffer, 10, 0) == 0, "read past the end");
            Check(Thrown<ArgumentException>(() => stream.Read(buffer, 5, 6)) != null, "read past the buffer");
            Await(stream.PrefetchAsync(0, 1000));
            stream.Position = 0;
            Check(Rest(stream).SequenceEqual(whole), "read async");
        }
        using (SproutStream stalled = game.Open("data/stalled"))
        {
            Task read = stalled.ReadAsync(buffer, 0, 10, new CancellationTokenSource(100).Token);
            Check(Thrown<OperationCanceledException>(() => Await(read)) != null, "cancel");
        }
        using (SproutStream blurred = game.OpenBest("data/hero"))
            Check(blurred.Level == 1 && new StreamReader(blurred).ReadToEnd() == "blurred", "stand-in");
        Await(game.PrefetchAsync("data/hero"));
        using (SproutStream sharp = game.OpenBest("data/hero", 0)) Check(sharp.Level == 0, "real file");
    }

    static void Paths(Game game)
    {
        var need = new Need { Tag = "dlc", Level = Need.Coarsest };
        Forecast forecast;
        while ((forecast = game.GetForecast(Priority.Normal, need)).Outlook == Outlook.Counting) Thread.Sleep(10);
        Check(forecast.PlayableBytes == 50000 && forecast.CompleteSeconds > 0 && forecast.Rate > 0, "forecast");
        Task<string> file = game.FetchPathAsync("data/bundle"), folder = game.FetchTagPathAsync("dlc");
        Check(File.ReadAllBytes(file.Result).SequenceEqual(Built("data/bundle")), "path");
        Check(folder.Result + "/data/bundle" == file.Result, "path of a tag");
        Check(Thrown<FileNotFoundException>(() => Await(game.PrefetchTagAsync("none"))) != null, "no tag");
        while (game.GetProgress().Downloaded < 350000) Thread.Sleep(10);
    }

    static void Main(string[] arguments)
    {
        build = arguments[0];
        var game = new Game();
        Names(game);
        Streams(game);
        Paths(game);
        game.AddOverlay(arguments[1]);
        Check(game.Stat("data/hero").Value.Size == 3, "overlay");
        game.RemoveOverlay(arguments[1]);
        SproutStream outliving = game.Open("data/hero");
        Task open = game.PrefetchAsync("data/stalled");
        game.Dispose();
        Check(open.IsCanceled && Thrown<ObjectDisposedException>(() => game.Stat("data")) != null, "dispose");
        Check(Rest(outliving).SequenceEqual(Built("data/hero")), "a stream outlives its game");
        outliving.Dispose();
    }
}
